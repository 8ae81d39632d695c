#include "model/atom_transformer.h"

#include "base/error.h"
#include "runtime/recompute.h"

namespace pleat {

AtomTransformerBlockImpl::AtomTransformerBlockImpl(const AtomTransformerConfig& config)
    : attention(register_module("attention", AtomAttention(config.channels, config.heads))),
      transition(register_module(
          "transition", ConditionedTransition(config.channels, config.transition_factor))) {}

AtomTransformerImpl::AtomTransformerImpl(const AtomTransformerConfig& config)
    : pair_bias_(register_module(
          "pair_bias",
          NormalizedProjection(config.pair_channels, config.blocks * config.heads, Init::kLeCun))),
      blocks_(register_list<AtomTransformerBlock>(*this, "blocks", config.blocks, config)) {
  if (config.channels % config.heads != 0) {
    fail("atom_encoder.channels ({}) must be a multiple of atom_encoder.heads ({})",
         config.channels, config.heads);
  }
  if (config.window.keys < config.window.queries) {
    fail("atom_encoder.window.keys ({}) must be at least atom_encoder.window.queries ({})",
         config.window.keys, config.window.queries);
  }
}

Tensor AtomTransformerImpl::forward(Tensor atoms, const AtomConditioning& conditioning,
                                    const Context& context) {
  const Tensor standardized = standardize(conditioning.single, context);
  const Tensors biases =
      pair_bias_(conditioning.pair, context).permute({0, 3, 1, 2}).chunk(std::ssize(blocks_), 1);
  for (size_t index = 0; index < blocks_.size(); ++index) {
    const auto run = [block = blocks_[index].ptr(), windows = conditioning.windows,
                      context](const Tensors& in) {
      const SingleConditioning single{in[1], in[2]};
      const Tensor attended = block->attention(in[0], single, in[3], windows, context);
      return Tensors{block->transition(attended, single, context)};
    };
    atoms =
        recomputable(context, {atoms, conditioning.single, standardized, biases[index]}, run)[0];
  }
  return atoms;
}

}  // namespace pleat
