#include "model/relative_position.h"

namespace pleat {
namespace {

/// Offsets are clipped to these: between the copies of an entity, and in AlphaFold 3.
constexpr int64_t kMostCopies = 2;
constexpr int64_t kMostPositions = 32;

/// The last bin is for pairs that have no offset.
constexpr int64_t count_bins(int64_t most) { return 2 * most + 2; }

/// [token, token]: whether two have the same `index` [token].
Tensor same(const Tensor& index) { return index.unsqueeze(1) == index; }

/// [token, token]: the difference in `index` [token], clipped to `most` either way, as bins from 0.
Tensor offset_bins(const Tensor& index, int64_t most) {
  return (index.unsqueeze(1) - index).clamp_(-most, most).add_(most);
}

Tensor offset_bins(const Tensor& index, int64_t most, const Tensor& comparable) {
  return offset_bins(index, most).masked_fill_(~comparable, count_bins(most) - 1);
}

/// Appends the flag for the same entity, and the offset between copies.
RelativePositions with_copies(const RelativePositions& places, const Tensor& entity,
                              const Tensor& copy) {
  constexpr int64_t kBins = count_bins(kMostCopies);
  const Tensor bins = torch::eye(kBins, places.features.options());
  const Tensor copies = torch::cat({1 - bins.slice(1, -1), bins}, 1);
  return {torch::cat({places.features.repeat_interleave(kBins, 0),
                      copies.repeat({places.features.size(0), 1})},
                     1),
          offset_bins(copy, kMostCopies, same(entity)).add_(places.kind, kBins)};
}

}  // namespace

Tensor RelativePositions::through(const Linear& layer, const Context& context) const {
  // The look-up comes before the cast, so that its gradient is summed in the weights' type.
  const Tensor table = layer->forward(features.type_as(layer->affine.weight), context);
  return torch::embedding(table, kind).to(context.dtype);
}

RelativePositions relative_positions(const Residues& residues, int64_t limit, Variant variant) {
  const torch::Device device = residues.index.device();
  if (variant == Variant::kMonomer) {
    return {torch::eye(2 * limit + 1, device), offset_bins(residues.index, limit)};
  }
  return with_copies({torch::eye(count_bins(limit), device),
                      offset_bins(residues.index, limit, same(residues.chain))},
                     residues.entity, residues.copy);
}

int64_t count_relative_features(int64_t limit, Variant variant) {
  return variant == Variant::kMonomer ? 2 * limit + 1
                                      : count_bins(limit) + 1 + count_bins(kMostCopies);
}

RelativePositionEncodingImpl::RelativePositionEncodingImpl(int64_t channels)
    : features_(
          count_relative_features(kMostPositions, Variant::kMultimer) + count_bins(kMostPositions),
          channels, Init::kLeCun, Bias::kWithout) {
  register_module("features", features_);
}

Tensor RelativePositionEncodingImpl::forward(const TokenPlaces& places,
                                             const Context& context) const {
  // Tokens have an offset only within a residue, whose own offset is then zero.
  const Tensor bins = torch::eye(count_bins(kMostPositions), places.token.device());
  const Tensor between_residues = torch::cat({bins, bins[-1].expand_as(bins)}, 1);
  const Tensor within_residue = torch::cat({bins[kMostPositions].expand_as(bins), bins}, 1);

  const Tensor same_chain = same(places.chain);
  const RelativePositions offsets{
      torch::cat({between_residues, within_residue}),
      torch::where(same_chain & same(places.residue),
                   bins.size(0) + offset_bins(places.token, kMostPositions),
                   offset_bins(places.residue, kMostPositions, same_chain))};
  return with_copies(offsets, places.entity, places.copy).through(features_, context);
}

}  // namespace pleat
