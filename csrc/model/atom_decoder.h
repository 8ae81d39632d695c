#pragma once

#include "data/atom_features.h"
#include "model/atom_transformer.h"

namespace pleat {

/// AlphaFold 3's AtomAttentionDecoder (Abramson et al. 2024, Algorithm 6), with the LayerNorm that
/// the tokens pass before it.
class AtomDecoderImpl : public torch::nn::Module {
 public:
  AtomDecoderImpl(const AtomTransformerConfig& config, int64_t token_channels);

  /// The part that is the same for all samples and noise levels, from the encoder's.
  AtomConditioning condition(const AtomConditioning& encoder, const Context& context);

  /// [sample, atom, 3] in the type of the atoms' positions, from `tokens`: [sample, token, channel]
  /// and the encoder's atoms, `skip`: [sample, atom, channel].
  Tensor forward(const AtomFeatures& atoms, const Tensor& tokens, const Tensor& skip,
                 const AtomConditioning& conditioning, const Context& context);

 private:
  NormalizedProjection tokens_;
  AtomTransformer transformer_;
  NormalizedProjection output_;
};
TORCH_MODULE(AtomDecoder);

}  // namespace pleat
