#pragma once

#include "model/transition.h"
#include "model/triangle_attention.h"
#include "model/triangle_multiplication.h"
#include "model/variant.h"

namespace pleat {

struct TemplatePairStackConfig {
  int64_t blocks = 2;
  int64_t channels = 64;
  AttentionConfig triangle_attention{.heads = 4, .head_channels = 16, .dropout = 0.25};
  TriangleMultiplicationConfig triangle_multiplication{.channels = 64};
  int64_t transition_factor = 2;

  void describe(Settings& settings) {
    settings.add("blocks", blocks);
    settings.add("channels", channels);
    settings.add("triangle_attention", triangle_attention);
    settings.add("triangle_multiplication", triangle_multiplication);
    settings.add("transition_factor", transition_factor);
  }
};

/// One block of the template pair stack (Jumper et al. 2021, Algorithm 16). In the multimer, the
/// multiplications come before the attention.
class TemplatePairBlockImpl : public torch::nn::Module {
 public:
  explicit TemplatePairBlockImpl(const TemplatePairStackConfig& config,
                                 Variant variant = Variant::kMonomer);

  /// pair: [residue, residue, channel], of one template; mask: [residue, residue].
  Tensor forward(Tensor pair, const Tensor& mask, const Context& context);

 private:
  Variant variant_;
  TriangleAttention starting_attention_;
  TriangleAttention ending_attention_;
  TriangleMultiplication outgoing_multiplication_;
  TriangleMultiplication incoming_multiplication_;
  Transition transition_;
};
TORCH_MODULE(TemplatePairBlock);

class TemplatePairStackImpl : public torch::nn::Module {
 public:
  TemplatePairStackImpl(const TemplatePairStackConfig& config, Variant variant);

  Tensor forward(Tensor pair, const Tensor& mask, const Context& context);

 private:
  std::vector<TemplatePairBlock> blocks_;
};
TORCH_MODULE(TemplatePairStack);

}  // namespace pleat
