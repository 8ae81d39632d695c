#include "model/diffusion_module.h"

namespace pleat {
namespace {

AtomTransformerConfig decoder_config(const DiffusionConfig& config) {
  AtomTransformerConfig decoder = config.atom_encoder;
  decoder.blocks = config.atom_decoder_blocks;
  return decoder;
}

}  // namespace

DiffusionModuleImpl::DiffusionModuleImpl(const DiffusionConfig& config, int64_t input_channels,
                                         Trunk<int64_t> trunk)
    : data_deviation_(config.noise.data_deviation),
      conditioner_(config.conditioning, input_channels, trunk),
      atom_encoder_(AtomEncoderConfig{.token_channels = config.transformer.channels,
                                      .transformer = config.atom_encoder},
                    Trunk<int64_t>{trunk.single, config.conditioning.pair_channels}),
      single_(config.conditioning.single_channels, config.transformer.channels, Init::kZero),
      transformer_(config.transformer, config.conditioning.single_channels,
                   config.conditioning.pair_channels),
      atom_decoder_(decoder_config(config), config.transformer.channels) {
  register_module("conditioning", conditioner_);
  register_module("atom_encoder", atom_encoder_);
  register_module("single", single_);
  register_module("transformer", transformer_);
  register_module("atom_decoder", atom_decoder_);
}

DiffusionConditioning DiffusionModuleImpl::condition(const DiffusionInputs& inputs,
                                                     const Context& context) {
  const Tensor pair = conditioner_->pair(inputs.trunk.pair, inputs.places, context);
  const AtomConditioning encoder =
      atom_encoder_->condition(inputs.atoms, {inputs.trunk.single, pair}, context);
  return {.atoms = inputs.atoms,
          .token_mask = inputs.token_mask,
          .single = conditioner_->single(inputs.trunk.single, inputs.single_inputs, context),
          .token_biases = transformer_->biases(pair, context),
          .encoder = encoder,
          .decoder = atom_decoder_->condition(encoder, context)};
}

Tensor DiffusionModuleImpl::forward(const NoisyAtoms& noisy,
                                    const DiffusionConditioning& conditioning,
                                    const Context& context) {
  const AtomFeatures& atoms = conditioning.atoms;
  const Tensor& mask = conditioning.token_mask;
  const Tensor single =
      conditioner_->at_levels(conditioning.single, noisy.levels / data_deviation_, context);

  // The network's input and output have unit variance at every level (Karras et al. 2022).
  const Tensor level = noisy.levels.view({-1, 1, 1});
  const Tensor scale = (level.square() + data_deviation_ * data_deviation_).rsqrt();
  const Tensor scaled = noisy.positions * scale;

  const EncodedAtoms encoded =
      atom_encoder_(atoms, mask.size(0), conditioning.encoder, scaled, context);
  const Tensor tokens = transformer_(encoded.tokens + single_(single, context), single,
                                     conditioning.token_biases, mask, context);
  const Tensor update = atom_decoder_(atoms, tokens, encoded.atoms, conditioning.decoder, context);
  return (data_deviation_ * scaled + level * update) * (data_deviation_ * scale) *
         atoms.mask.unsqueeze(1);
}

Tensor DiffusionModuleImpl::sample(const SamplerConfig& sampler,
                                   const DiffusionConditioning& conditioning, int64_t samples,
                                   Seed seed, const Context& context) {
  const auto denoise = [&](const NoisyAtoms& noisy) {
    return forward(noisy, conditioning, context);
  };
  return sample_positions(sampler, data_deviation_, denoise, conditioning.atoms.mask, samples,
                          seed);
}

}  // namespace pleat
