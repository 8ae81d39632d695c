#include "model/relative_position.h"

namespace pleat {
namespace {

/// Offsets are clipped to these. The bin after theirs is for pairs that have no offset.
constexpr int64_t kMostPositions = 32;
constexpr int64_t kPositionBins = 2 * kMostPositions + 2;
constexpr int64_t kCopyBins = 2 * kMostCopies + 2;

/// The encoding of each pair that can occur: [place × copy bin, channel]. The places are the bins
/// of residues, and then the bins of tokens within one residue.
Tensor encodings(const Tensor& weight) {
  const auto rows = weight.t().split_with_sizes({kPositionBins, kPositionBins, 1, kCopyBins});
  const Tensor places = torch::cat({rows[0] + rows[1][-1], rows[0][kMostPositions] + rows[1]});
  const Tensor copies = torch::cat({rows[2] + rows[3].slice(0, 0, -1), rows[3].slice(0, -1)});
  return (places.unsqueeze(1) + copies).flatten(0, 1);
}

}  // namespace

Tensor same(const Tensor& index) { return index.unsqueeze(1) == index; }

Tensor offset_bins(const Tensor& index, int64_t most, const Tensor& comparable) {
  const Tensor bins = (index.unsqueeze(1) - index).clamp(-most, most) + most;
  return comparable.defined() ? bins.masked_fill(~comparable, 2 * most + 1) : bins;
}

RelativePositionEncodingImpl::RelativePositionEncodingImpl(int64_t channels)
    : features_(register_module("features", Linear(2 * kPositionBins + 1 + kCopyBins, channels,
                                                   Init::kLeCun, Bias::kWithout))) {}

Tensor RelativePositionEncodingImpl::forward(const TokenPlaces& places,
                                             const Context& context) const {
  const Tensor same_chain = same(places.chain);
  const Tensor same_residue = same_chain & same(places.residue);
  const Tensor place = torch::where(
      same_residue, kPositionBins + offset_bins(places.token, kMostPositions, same_residue),
      offset_bins(places.residue, kMostPositions, same_chain));
  const Tensor row = place * kCopyBins + offset_bins(places.copy, kMostCopies, same(places.entity));
  // The look-up comes before the cast, so that its gradient is summed in the weights' type.
  const Tensor found = encodings(features_->affine.weight).index_select(0, row.flatten());
  return found.unflatten(0, row.sizes()).to(context.dtype);
}

}  // namespace pleat
