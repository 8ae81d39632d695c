#pragma once

#include "data/token_features.h"
#include "model/diffusion_module.h"
#include "model/evoformer.h"
#include "model/heads.h"

namespace pleat {

struct ConfidenceConfig {
  DistanceBins distances{.count = 39, .first_edge = 3.25, .last_edge = 50.75};
  /// The single representation is its one MSA row, so column attention is only a gated layer.
  EvoformerConfig evoformer{.blocks = 4};

  void describe(Settings& settings) {
    settings.add("distances", distances);
    settings.add("evoformer", evoformer);
  }
};

struct ConfidenceLogits {
  Tensor plddt;  ///< [atom, bin]
  DistanceLogits pae;
};

/// Judges a sample of the diffusion module (Abramson et al. 2024, Algorithm 31), with Evoformer
/// blocks for the Pairformer's. No gradient passes to its inputs.
class ConfidenceHeadImpl : public torch::nn::Module {
 public:
  ConfidenceHeadImpl(const ConfidenceConfig& config, const HeadsConfig& heads,
                     int64_t input_channels, Trunk<int64_t> trunk);

  /// positions: [atom, 3], Å. The logits are float32.
  ConfidenceLogits forward(const DiffusionInputs& inputs, const TokenFeatures& tokens,
                           const Tensor& positions, const Context& context);

 private:
  DistanceBins distance_bins_;
  DistanceBins pae_bins_;
  Linear left_;
  Linear right_;
  Linear distances_;
  LayerNorm trunk_single_norm_;
  LayerNorm trunk_pair_norm_;
  Linear single_;
  Evoformer evoformer_;
  LayerNorm single_norm_;
  LayerNorm pair_norm_;
  Linear plddt_;
  Linear pae_;
};
TORCH_MODULE(ConfidenceHead);

}  // namespace pleat
