#include "model/embedders.h"

#include "bio/residues.h"

namespace pleat {

InputEmbedderImpl::InputEmbedderImpl(int64_t msa_channels, int64_t pair_channels,
                                     int64_t max_relative_position, int64_t atom_channels,
                                     Variant variant)
    : variant_(variant),
      max_relative_position_(max_relative_position),
      // The monomer's first feature is a flag for chain breaks, which is always zero.
      type_features_(bio::kResidueTypes + (variant == Variant::kMonomer ? 1 : 0)),
      target_(register_module("target", Linear(type_features_ + atom_channels, msa_channels))),
      msa_(register_module("msa", Linear(kMsaFeatures, msa_channels))),
      left_(register_module("left", Linear(type_features_ + atom_channels, pair_channels))),
      right_(register_module("right", Linear(type_features_ + atom_channels, pair_channels))),
      relative_position_(register_module(
          "relative_position",
          Linear(count_relative_features(max_relative_position, variant), pair_channels))) {}

MsaAndPair InputEmbedderImpl::forward(const Residues& residues, const MsaSample& sample,
                                      const Context& context, const Tensor& pooled_atoms) {
  const int64_t first_type = type_features_ - bio::kResidueTypes;
  const Tensor types = one_hot(residues.type + first_type, type_features_, context.dtype);
  const Tensor target = pooled_atoms.defined() ? torch::cat({types, pooled_atoms}, -1) : types;
  const Tensor pair = relative_positions(residues, max_relative_position_, variant_)
                          .through(relative_position_, context);
  return {.msa = msa_(sample.features.to(context.dtype), context) + target_(target, context),
          .pair = pair + left_(target, context).unsqueeze(1) + right_(target, context)};
}

RecyclingEmbedderImpl::RecyclingEmbedderImpl(int64_t msa_channels, int64_t pair_channels,
                                             const DistanceBins& bins)
    : bins_(bins),
      first_row_norm_(register_module("first_row_norm", LayerNorm(msa_channels))),
      pair_norm_(register_module("pair_norm", LayerNorm(pair_channels))),
      distances_(register_module("distances", Linear(bins.count, pair_channels))) {}

MsaAndPair RecyclingEmbedderImpl::forward(const MsaAndPair& input, std::optional<Recycled> previous,
                                          const Context& context) {
  if (!previous) {  // Zeros are the same for every residue, so one stands for all.
    previous = {input.msa.new_zeros({1, input.msa.size(-1)}),
                input.pair.new_zeros({1, 1, input.pair.size(-1)}),
                torch::zeros({1, 3}, input.pair.device())};
  }
  const Tensor distances = bins_.encode(previous->beta_carbons, context.dtype);
  const Tensor first_row = input.msa[0] + first_row_norm_(previous->first_row, context);
  return {
      .msa = input.msa.select_scatter(first_row, 0, 0),
      .pair = input.pair + (distances_(distances, context) + pair_norm_(previous->pair, context))};
}

ExtraMsaStackImpl::ExtraMsaStackImpl(const EvoformerConfig& config, int64_t pair_channels,
                                     Variant variant)
    : embedding(register_module("embedding", Linear(bio::kTokens + 2, config.msa_channels))),
      stack(register_module("stack", Evoformer(config, pair_channels, Queries::kGlobal, variant))) {
}

Tensor ExtraMsaStackImpl::forward(const MsaSample& sample, Tensor pair, const Tensor& pair_mask,
                                  const Context& context) {
  Tensor msa = embedding(torch::cat({one_hot(sample.extra_tokens, bio::kTokens, context.dtype),
                                     sample.extra_deletions.to(context.dtype)},
                                    -1),
                         context);
  return stack->pair_alone({std::move(msa), std::move(pair)}, {sample.extra_mask, pair_mask},
                           context);
}

}  // namespace pleat
