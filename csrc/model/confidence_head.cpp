#include "model/confidence_head.h"

#include "geometry/rigid.h"

namespace pleat {
namespace {

constexpr double kNeighborhood = 15;  ///< Å, as in lDDT

}  // namespace

ConfidenceHeadImpl::ConfidenceHeadImpl(const ConfidenceConfig& config, const HeadsConfig& heads,
                                       int64_t input_channels, Trunk<int64_t> trunk)
    : distance_bins_(config.distances),
      pae_bins_(heads.pae_bins),
      left_(register_module("left", Linear(input_channels, trunk.pair))),
      right_(register_module("right", Linear(input_channels, trunk.pair))),
      distances_(register_module("distances", Linear(config.distances.count, trunk.pair))),
      trunk_single_norm_(register_module("trunk_single_norm", LayerNorm(trunk.single))),
      trunk_pair_norm_(register_module("trunk_pair_norm", LayerNorm(trunk.pair))),
      single_(register_module("single", Linear(trunk.single, config.evoformer.msa_channels))),
      evoformer_(register_module("evoformer", Evoformer(config.evoformer, trunk.pair,
                                                        Queries::kPerSequence, Variant::kMonomer))),
      single_norm_(register_module("single_norm", LayerNorm(config.evoformer.msa_channels))),
      pair_norm_(register_module("pair_norm", LayerNorm(trunk.pair))),
      plddt_(register_module("plddt", Linear(config.evoformer.msa_channels + trunk.pair,
                                             kMostAtomsInToken * heads.plddt_bins, Init::kZero))),
      pae_(register_module("pae", Linear(trunk.pair, heads.pae_bins.count, Init::kZero))) {}

ConfidenceLogits ConfidenceHeadImpl::forward(const DiffusionInputs& inputs,
                                             const TokenFeatures& tokens, const Tensor& positions,
                                             const Context& context) {
  const auto fixed = [&](const Tensor& input) { return input.detach().to(context.dtype); };
  const Tensor single_inputs = fixed(inputs.single_inputs);
  const Tensor representatives = positions.detach().index_select(0, tokens.representative);
  const Tensor single = single_->after(trunk_single_norm_, fixed(inputs.trunk.single), context);
  const Tensor expected = trunk_pair_norm_(fixed(inputs.trunk.pair), context);
  const Tensor seen = distances_(distance_bins_.encode(representatives, context.dtype), context);
  const Tensor pair =
      expected + seen + left_(single_inputs, context).unsqueeze(1) + right_(single_inputs, context);

  const Tensor& mask = inputs.token_mask;
  const MsaAndPair state = evoformer_(MsaAndPair{single.unsqueeze(0), pair},
                                      MsaAndPair{mask.unsqueeze(0), mask.outer(mask)}, context);

  // A shallow stack soon learns each token's mean error, and its output then drowns the sample. So
  // the sample's agreement with the trunk bypasses it, and pLDDT reads the sum of the neighbours'
  // pairs. The square roots give both a variance of about one at the start.
  const Tensor judged = pair_norm_(state.pair.to(torch::kFloat32), context) +
                        expected * seen * std::sqrt(distance_bins_.count);
  const Tensor is_near =
      (squared_distances(representatives) < kNeighborhood * kNeighborhood) * mask;
  const Tensor surroundings =
      (is_near * is_near.sum(1, true).clamp_min(1).rsqrt()).unsqueeze(1).bmm(judged).squeeze(1);
  const Tensor own = single_norm_(state.msa[0].to(torch::kFloat32), context);
  const Tensor by_slot =
      plddt_(torch::cat({own, surroundings}, -1), context).unflatten(1, {kMostAtomsInToken, -1});
  return {.plddt = by_slot.flatten(0, 1).index_select(
              0, inputs.atoms.token * kMostAtomsInToken + tokens.slot),
          .pae = {pae_(judged, context), pae_bins_.class_edges(pair.device())}};
}

}  // namespace pleat
