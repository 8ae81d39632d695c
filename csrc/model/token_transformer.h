#pragma once

#include "base/config.h"
#include "model/diffusion_block.h"

namespace pleat {

/// The defaults are AlphaFold 3's.
struct TokenTransformerConfig {
  int64_t channels = 768;
  int64_t blocks = 24;
  int64_t heads = 16;
  int64_t transition_factor = 2;

  void describe(Settings& settings) {
    settings.add("channels", channels);
    settings.add("blocks", blocks);
    settings.add("heads", heads);
    settings.add("transition_factor", transition_factor);
  }
};

/// The transformer in which all tokens see each other (Abramson et al. 2024, Algorithm 23).
class TokenTransformerImpl : public torch::nn::Module {
 public:
  TokenTransformerImpl(const TokenTransformerConfig& config, int64_t single_channels,
                       int64_t pair_channels);

  /// [1, head, token, token] for each block, from `pair`: [token, token, channel].
  Tensors biases(const Tensor& pair, const Context& context);

  /// tokens: [sample, token, channel]; single: [sample or 1, token, channel]; mask: [token].
  Tensor forward(Tensor tokens, const Tensor& single, const Tensors& biases, const Tensor& mask,
                 const Context& context);

 private:
  NormalizedProjection pair_bias_;
  std::vector<DiffusionBlock> blocks_;
};
TORCH_MODULE(TokenTransformer);

}  // namespace pleat
