#include "tests/torch_support/tensors.h"

#include "tools/bench/synthetic.h"

namespace pleat::testing {

::testing::AssertionResult near(const Tensor& actual, const Tensor& expected, double tolerance,
                                const Tensor& mask) {
  if (actual.sizes() != expected.sizes()) {
    return ::testing::AssertionFailure()
           << "shape " << actual.sizes() << ", not " << expected.sizes();
  }
  Tensor errors =
      (actual.to(torch::kCPU, torch::kFloat64) - expected.to(torch::kCPU, torch::kFloat64)).abs();
  if (mask.defined()) {
    errors = errors.index({mask.cpu() != 0});
  }
  const auto worst = errors.max().item<double>();
  return worst <= tolerance
             ? ::testing::AssertionSuccess()
             : ::testing::AssertionFailure() << "off by " << worst << " > " << tolerance;
}

double relative_error(const Tensor& actual, const Tensor& expected) {
  return ((actual.cpu() - expected.cpu()).norm() / expected.cpu().norm()).item<double>();
}

ModelConfig tiny_config() {
  const AttentionConfig attention{.heads = 2, .head_channels = 4, .dropout = 0.2};
  const EvoformerConfig stack{.blocks = 2,
                              .msa_channels = 12,
                              .row_attention = attention,
                              .column_attention = attention,
                              .outer_product_channels = 4,
                              .triangle_multiplication = {.channels = 6},
                              .triangle_attention = attention};
  return {.pair_channels = 10,
          .single_channels = 14,
          .templates = {.pair_stack = {.channels = 8,
                                       .triangle_attention = attention,
                                       .triangle_multiplication = {.channels = 6}},
                        .pointwise_heads = 2,
                        .pointwise_head_channels = 4},
          .extra_msa = stack,
          .evoformer = stack,
          .structure_module = {.layers = 3,
                               .channels = 16,
                               .attention = {.heads = 2, .key_channels = 4, .value_channels = 4},
                               .torsions = {.channels = 8}},
          .heads = {.plddt_channels = 8}};
}

AlphaFold random_model(const ModelConfig& config) {
  AlphaFold model(config);
  bench::randomize(*model, Seed(1));
  return model;
}

NamedTensors take_gradients(torch::nn::Module& module) {
  NamedTensors gradients;
  for (const auto& parameter : module.named_parameters()) {
    const Tensor& gradient = parameter->grad();
    gradients[parameter.key()] =
        gradient.defined() ? gradient.clone() : torch::zeros_like(*parameter);
  }
  module.zero_grad(/*set_to_none=*/false);
  return gradients;
}

Rigid some_motion() {
  return {quaternion_rotation(torch::tensor({0.7F, -1.3F, 0.4F})),
          torch::tensor({3.F, -2.F, 1.5F})};
}

}  // namespace pleat::testing
