#pragma once

#include "model/atom_decoder.h"
#include "model/diffusion_conditioning.h"
#include "model/diffusion_process.h"
#include "model/token_transformer.h"

namespace pleat {

/// The defaults are AlphaFold 3's.
struct DiffusionConfig {
  NoiseConfig noise;
  DiffusionConditioningConfig conditioning;
  AtomTransformerConfig atom_encoder;
  TokenTransformerConfig transformer;
  int64_t atom_decoder_blocks = 3;  ///< In all else the decoder is as the encoder.

  void describe(Settings& settings) {
    settings.add("noise", noise);
    settings.add("conditioning", conditioning);
    settings.add("atom_encoder", atom_encoder);
    settings.add("transformer", transformer);
    settings.add("atom_decoder_blocks", atom_decoder_blocks);
  }
};

struct DiffusionInputs {
  AtomFeatures atoms;
  TokenPlaces places;
  Tensor token_mask;     ///< [token]: 0 for padding
  Tensor single_inputs;  ///< [token, channel]
  Trunk<Tensor> trunk;
};

/// All that the denoiser reads beside noisy atoms: the same for every sample and noise level.
struct DiffusionConditioning {
  AtomFeatures atoms;
  Tensor token_mask;
  Tensor single;  ///< [token, channel], before the noise level joins it
  Tensors token_biases;
  AtomConditioning encoder;
  AtomConditioning decoder;
};

/// AlphaFold 3's denoiser (Abramson et al. 2024, Algorithm 20).
class DiffusionModuleImpl : public torch::nn::Module {
 public:
  /// `input_channels` is the width of the single inputs.
  DiffusionModuleImpl(const DiffusionConfig& config, int64_t input_channels, Trunk<int64_t> trunk);

  DiffusionConditioning condition(const DiffusionInputs& inputs, const Context& context);

  /// The denoised positions: [sample, atom, 3] in Å, and zero for padding.
  Tensor forward(const NoisyAtoms& noisy, const DiffusionConditioning& conditioning,
                 const Context& context);

  /// Positions from sample_positions() with this denoiser.
  Tensor sample(const SamplerConfig& sampler, const DiffusionConditioning& conditioning,
                int64_t samples, Seed seed, const Context& context);

 private:
  double data_deviation_;
  DiffusionConditioner conditioner_;
  AtomEncoder atom_encoder_;
  NormalizedProjection single_;
  TokenTransformer transformer_;
  AtomDecoder atom_decoder_;
};
TORCH_MODULE(DiffusionModule);

}  // namespace pleat
