#include "model/atom_transformer.h"

#include "base/error.h"

namespace pleat {

AtomTransformerImpl::AtomTransformerImpl(const AtomTransformerConfig& config)
    : pair_bias_(register_module(
          "pair_bias",
          NormalizedProjection(config.pair_channels, config.blocks * config.heads, Init::kLeCun))),
      blocks_(register_list<DiffusionBlock>(*this, "blocks", config.blocks, config.channels,
                                            config.channels, config.heads, config.transition_factor,
                                            KeyNorm::kOwn)) {
  if (config.channels % config.heads != 0) {
    fail("atom_encoder.channels ({}) must be a multiple of atom_encoder.heads ({})",
         config.channels, config.heads);
  }
  if (config.window.keys < config.window.queries) {
    fail("atom_encoder.window.keys ({}) must be at least atom_encoder.window.queries ({})",
         config.window.keys, config.window.queries);
  }
}

AtomConditioning AtomTransformerImpl::condition(const AtomWindows& windows, const Tensor& single,
                                                const Tensor& pair, const Context& context) {
  std::vector<Steering> steering;
  steering.reserve(blocks_.size());
  const SingleConditioning shared{single, standardize(single, context)};
  for (DiffusionBlock& block : blocks_) {
    steering.push_back(block->steer(shared, context));
  }
  return {windows, single, pair, steering,
          pair_biases(pair_bias_, pair, std::ssize(blocks_), context)};
}

Tensor AtomTransformerImpl::forward(Tensor atoms, const AtomConditioning& conditioning,
                                    const Context& context) {
  for (size_t index = 0; index < blocks_.size(); ++index) {
    const auto run = [block = blocks_[index].ptr(), windows = conditioning.windows,
                      context](const Tensors& in) {
      const auto attend = [&](const Tensor& query, const Tensor& key, const Tensor& value) {
        return windows.attend(query, key, value, in[1], context);
      };
      const Steering steering{{{in[2], in[3]}, {in[4], in[5]}, in[6]}, {{in[7], in[8]}, in[9]}};
      return Tensors{block->forward(in[0], steering, attend, context)};
    };
    const auto& [attention, transition] = conditioning.steering[index];
    const Tensors inputs{atoms,
                         conditioning.biases[index],
                         attention.queries.scale,
                         attention.queries.offset,
                         attention.keys.scale,
                         attention.keys.offset,
                         attention.gate,
                         transition.norm.scale,
                         transition.norm.offset,
                         transition.gate};
    atoms = recomputable(context, inputs, run)[0];
  }
  return atoms;
}

}  // namespace pleat
