#include "model/token_transformer.h"

#include "base/error.h"
#include "ops/attention.h"

namespace pleat {

TokenTransformerImpl::TokenTransformerImpl(const TokenTransformerConfig& config,
                                           int64_t single_channels, int64_t pair_channels)
    : pair_bias_(register_module(
          "pair_bias",
          NormalizedProjection(pair_channels, config.blocks * config.heads, Init::kLeCun))),
      blocks_(register_list<DiffusionBlock>(*this, "blocks", config.blocks, config.channels,
                                            single_channels, config.heads, config.transition_factor,
                                            KeyNorm::kShared)) {
  if (config.channels % config.heads != 0) {
    fail(
        "diffusion.transformer.channels ({}) must be a multiple of diffusion.transformer.heads "
        "({})",
        config.channels, config.heads);
  }
}

Tensors TokenTransformerImpl::biases(const Tensor& pair, const Context& context) {
  return pair_biases(pair_bias_, pair.unsqueeze(0), std::ssize(blocks_), context);
}

Tensor TokenTransformerImpl::forward(Tensor tokens, const Tensor& single, const Tensors& biases,
                                     const Tensor& mask, const Context& context) {
  const Tensor standardized = standardize(single, context);
  const Tensor key_mask = mask.expand({tokens.size(0), -1});
  for (size_t index = 0; index < blocks_.size(); ++index) {
    const auto run = [block = blocks_[index].ptr(), key_mask, context](const Tensors& in) {
      const auto attend = [&](const Tensor& query, const Tensor& key, const Tensor& value) {
        return ops::run(ops::Attention{query, key, value, in[1], key_mask}, context.kernels);
      };
      return Tensors{block->forward(in[0], block->steer({in[2], in[3]}, context), attend, context)};
    };
    tokens = recomputable(context, {tokens, biases[index], single, standardized}, run)[0];
  }
  return tokens;
}

}  // namespace pleat
