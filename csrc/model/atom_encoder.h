#pragma once

#include "model/atom_pair.h"
#include "model/atom_transformer.h"

namespace pleat {

/// The defaults are those of AlphaFold 3's input embedder.
struct AtomEncoderConfig {
  bool enabled = false;
  int64_t token_channels = 384;
  AtomTransformerConfig transformer;

  void describe(Settings& settings) {
    settings.add("enabled", enabled);
    settings.add("token_channels", token_channels);
    transformer.describe(settings);
  }
};

/// The trunk's representations, or their widths.
template <typename T>
struct Trunk {
  T single{};  ///< [token, channel]
  T pair{};    ///< [token, token, channel]
};

struct EncodedAtoms {
  Tensor tokens;  ///< [..., token, token channel]; zero for a token without atoms
  Tensor atoms;   ///< [..., atom, channel], for a decoder; zero where masked
};

/// AlphaFold 3's AtomAttentionEncoder (Abramson et al. 2024, Algorithm 5).
class AtomEncoderImpl : public torch::nn::Module {
 public:
  /// Given the trunk's widths, it reads the trunk and noisy positions, as in the diffusion module.
  explicit AtomEncoderImpl(const AtomEncoderConfig& config, Trunk<int64_t> trunk = {});

  /// The part that is the same for all samples and noise levels.
  AtomConditioning condition(const AtomFeatures& atoms, const Trunk<Tensor>& trunk,
                             const Context& context);

  /// noisy_positions: [..., atom, 3], scaled to unit variance; undefined without a trunk.
  EncodedAtoms forward(const AtomFeatures& atoms, int64_t tokens,
                       const AtomConditioning& conditioning, const Tensor& noisy_positions,
                       const Context& context);

 private:
  AtomWindowConfig window_;
  Linear reference_;
  AtomPairEmbedder pair_;
  AtomTransformer transformer_;
  Linear output_;
  NormalizedProjection trunk_single_{nullptr};
  Linear noisy_positions_{nullptr};
};
TORCH_MODULE(AtomEncoder);

}  // namespace pleat
