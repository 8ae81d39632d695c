#pragma once

#include "model/backbone_frames.h"
#include "model/invariant_point_attention.h"
#include "model/torsion_network.h"
#include "model/variant.h"

namespace pleat {

struct StructureModuleConfig {
  int64_t layers = 8;  ///< They share their weights
  int64_t channels = 384;
  PointAttentionConfig attention;
  int64_t transition_layers = 3;
  TorsionNetworkConfig torsions;
  double dropout = 0.1;
  double length_unit = 10;  ///< Å: the unit of translations inside the module
  FramesConfig frames;

  void describe(Settings& settings) {
    settings.add("layers", layers);
    settings.add("channels", channels);
    settings.add("attention", attention);
    settings.add("transition_layers", transition_layers);
    settings.add("torsions", torsions);
    settings.add("dropout", dropout, kBelowOne);
    settings.add("length_unit", length_unit, kPositive);
    settings.add("frames", frames);
  }
};

struct Fold {
  Rigid backbones;      ///< [layer, residue], Å
  Tensor raw_torsions;  ///< [layer, residue, 7, 2]
  Tensor torsions;      ///< The same on the unit circle: sine and cosine
  Rigid groups;         ///< [residue, 8], of the last layer, like what follows
  Atoms atom14;
  Tensor single;  ///< [residue, channel]
};

/// The structure module (Jumper et al. 2021, Algorithm 20), in float32.
class StructureModuleImpl : public torch::nn::Module {
 public:
  StructureModuleImpl(const StructureModuleConfig& config, int64_t single_channels,
                      int64_t pair_channels, Variant variant = Variant::kMonomer);

  /// trunk_single: [residue, channel]; trunk_pair: [residue, residue, channel].
  Fold forward(const Tensor& trunk_single, const Tensor& trunk_pair, const Residues& residues,
               const Context& context);

  InvariantPointAttention attention;

 private:
  Tensor transition(Tensor single, const Context& context);
  BackboneFrames start_frames(const Tensor& single, const Residues& residues,
                              const Context& context);

  StructureModuleConfig config_;
  LayerNorm single_norm_;
  LayerNorm pair_norm_;
  Linear input_;
  LayerNorm attention_norm_;
  std::vector<Linear> transition_hidden_;
  Linear transition_output_;
  LayerNorm transition_norm_;
  Linear backbone_update_;
  TorsionNetwork torsion_network_;
  Linear group_offsets_{nullptr};
};
TORCH_MODULE(StructureModule);

}  // namespace pleat
