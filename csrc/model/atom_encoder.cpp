#include "model/atom_encoder.h"

namespace pleat {
namespace {

/// Position, charge, mask, one-hot element and one-hot name.
constexpr int64_t kReferenceFeatures = 5 + kElements + (kAtomNameLength * kAtomNameCharacters);

Tensor reference_features(const AtomFeatures& atoms) {
  const torch::Dtype dtype = atoms.position.scalar_type();
  return torch::cat({atoms.position, atoms.charge.asinh().unsqueeze(1), atoms.mask.unsqueeze(1),
                     one_hot(atoms.element, kElements, dtype),
                     one_hot(atoms.name, kAtomNameCharacters, dtype).flatten(1)},
                    1);
}

/// The mean over each token's atoms of `values`: [..., atom, channel], which are zero where masked.
Tensor pool(const Tensor& values, const AtomFeatures& atoms, int64_t tokens) {
  std::vector<int64_t> shape = values.sizes().vec();
  shape[shape.size() - 2] = tokens;
  const Tensor sums =
      atoms.mask.new_zeros(shape).index_add(-2, atoms.token, values.type_as(atoms.mask));
  const Tensor counts = atoms.mask.new_zeros({tokens}).index_add(0, atoms.token, atoms.mask);
  return (sums / counts.clamp_min(1).unsqueeze(1)).type_as(values);
}

}  // namespace

AtomEncoderImpl::AtomEncoderImpl(const AtomEncoderConfig& config, Trunk<int64_t> trunk)
    : window_(config.transformer.window),
      reference_(kReferenceFeatures, config.transformer.channels, Init::kLeCun, Bias::kWithout),
      pair_(config.transformer.channels, config.transformer.pair_channels, trunk.pair),
      transformer_(config.transformer),
      output_(config.transformer.channels, config.token_channels, Init::kLeCun, Bias::kWithout) {
  register_module("reference", reference_);
  register_module("pair", pair_);
  register_module("transformer", transformer_);
  register_module("output", output_);
  if (trunk.single > 0) {
    const int64_t channels = config.transformer.channels;
    trunk_single_ =
        register_module("trunk_single", NormalizedProjection(trunk.single, channels, Init::kZero));
    noisy_positions_ =
        register_module("noisy_positions", Linear(3, channels, Init::kLeCun, Bias::kWithout));
  }
}

AtomConditioning AtomEncoderImpl::condition(const AtomFeatures& atoms, const Trunk<Tensor>& trunk,
                                            const Context& context) {
  const AtomWindows windows(window_, atoms.mask);
  Tensor single = reference_(reference_features(atoms), context).to(context.dtype);
  Tensor trunk_pair;
  if (trunk_single_) {
    const Tensor terms = trunk_single_(trunk.single.to(context.dtype), context);
    single = single + terms.index_select(0, atoms.token);
    trunk_pair = trunk.pair.to(context.dtype);
  }
  const Tensor pair = pair_(atoms, windows, single, trunk_pair, context);
  return transformer_->condition(windows, single, pair, context);
}

EncodedAtoms AtomEncoderImpl::forward(const AtomFeatures& atoms, int64_t tokens,
                                      const AtomConditioning& conditioning,
                                      const Tensor& noisy_positions, const Context& context) {
  Tensor state = conditioning.single;
  if (noisy_positions_) {
    state = state + noisy_positions_(noisy_positions, context).to(context.dtype);
  }
  state = transformer_(state, conditioning, context) * atoms.mask.to(context.dtype).unsqueeze(1);
  return {pool(output_(state, context).relu(), atoms, tokens), state};
}

}  // namespace pleat
