#include "model/structure_module.h"

#include "ops/dropout.h"

namespace pleat {

StructureModuleImpl::StructureModuleImpl(const StructureModuleConfig& config,
                                         int64_t single_channels, int64_t pair_channels,
                                         Variant variant)
    : attention(register_module(
          "attention",
          InvariantPointAttention(config.attention, config.channels, pair_channels,
                                  variant == Variant::kMultimer ? Bias::kWithout : Bias::kWith))),
      config_(config),
      single_norm_(register_module("single_norm", LayerNorm(single_channels))),
      pair_norm_(register_module("pair_norm", LayerNorm(pair_channels))),
      input_(register_module("input", Linear(single_channels, config.channels))),
      attention_norm_(register_module("attention_norm", LayerNorm(config.channels))),
      transition_hidden_(register_list<Linear>(*this, "transition_hidden",
                                               config.transition_layers - 1, config.channels,
                                               config.channels, Init::kRelu)),
      transition_output_(register_module("transition_output",
                                         Linear(config.channels, config.channels, Init::kZero))),
      transition_norm_(register_module("transition_norm", LayerNorm(config.channels))),
      backbone_update_(register_module("backbone_update", Linear(config.channels, 6, Init::kZero))),
      torsion_network_(register_module(
          "torsion_network", TorsionNetwork(config.torsions, config.channels, single_channels))) {
  if (const int64_t places = config.frames.group_size; places > 1) {
    group_offsets_ =
        register_module("group_offsets", Linear(config.channels, 6 * places, Init::kZero));
  }
}

Fold StructureModuleImpl::forward(const Tensor& trunk_single, const Tensor& trunk_pair,
                                  const Residues& residues, const Context& context) {
  const Tensor initial = single_norm_(trunk_single, context);
  const Tensor pair = pair_norm_(trunk_pair, context);
  const Tensor bias = attention->bias(pair, residues.mask, context);

  Tensor single = input_(initial, context);
  BackboneFrames frames = start_frames(single, residues, context);
  std::vector<Tensor> singles;
  std::vector<Rigid> backbones;
  for (int64_t layer = 0; layer < config_.layers; ++layer) {
    const Context inner = context.at(layer);
    single = single + attention(single, pair, bias, frames.current(), inner);
    single = attention_norm_(ops::dropout("attention", config_.dropout, single, inner), inner);
    single = single + transition(single, inner);
    single = transition_norm_(ops::dropout("transition", config_.dropout, single, inner), inner);
    frames.update(backbone_update_(single, inner));
    singles.push_back(single);
    backbones.push_back(frames.current());
    frames.detach_rotations();
  }

  // Torsions do not feed back, so all layers' are predicted at once.
  Fold fold{.backbones = Rigid::stack(backbones, 0), .single = single};
  fold.backbones.translation = fold.backbones.translation * config_.length_unit;
  fold.raw_torsions = torsion_network_(torch::stack(singles), initial, context);
  fold.torsions =
      fold.raw_torsions * fold.raw_torsions.square().sum(-1, true).clamp_min(1e-12).rsqrt();
  fold.groups = build_groups(residues.type, fold.backbones.select(0, -1), fold.torsions[-1]);
  fold.atom14 = build_atoms(residues.type, fold.groups).where(residues.mask.unsqueeze(-1));
  return fold;
}

Tensor StructureModuleImpl::transition(Tensor single, const Context& context) {
  for (Linear& layer : transition_hidden_) {
    single = layer(single, context).relu();
  }
  return transition_output_(single, context);
}

BackboneFrames StructureModuleImpl::start_frames(const Tensor& single, const Residues& residues,
                                                 const Context& context) {
  Rigid start = starting_frames(config_.frames, residues);
  start.translation = start.translation / config_.length_unit;
  const Tensor offsets =
      group_offsets_ ? group_offsets_(single, context).unflatten(-1, {-1, 6}) : Tensor();
  return {config_.frames, residues, start, offsets};
}

}  // namespace pleat
