#include <torch/autograd.h>

#include "ops/reference/backend.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

TEST(ReferenceAttention, InPartsEqualsLibTorchsOwn) {
  torch::manual_seed(0);
  for (const int64_t biases : {1, 7}) {
    const ops::Attention op{.query = torch::randn({7, 5, 2, 4}),
                            .key = torch::randn({7, 6, 2, 4}),
                            .value = torch::randn({7, 6, 2, 4}),
                            .bias = torch::randn({biases, 2, 5, 6}),
                            .key_mask = torch::ones({7, 6}).tril()};
    const Tensor expected = torch::scaled_dot_product_attention(
        op.query.transpose(1, 2), op.key.transpose(1, 2), op.value.transpose(1, 2),
        op.bias + op.key_mask.log().view({7, 1, 1, 6}));
    for (const int64_t most_logits : {1, 200, 1000}) {
      EXPECT_TRUE(ops::reference::run_in_parts(op, most_logits)
                      .allclose(expected.transpose(1, 2), 1e-5, 1e-5));
    }
  }
}

TEST(ReferenceOuterProductMean, InPartsEqualsTheFusedKernel) {
  torch::manual_seed(0);
  const auto layer = [](int64_t outputs, int64_t inputs) {
    return ops::Affine{torch::randn({outputs, inputs}) / inputs, torch::randn({outputs})};
  };
  const ops::OuterProductMean op{.input = torch::randn({3, 7, 4}).requires_grad_(),
                                 .mask = torch::ones({3, 7}).tril(4),
                                 .pair = torch::randn({7, 7, 5}),
                                 .norm = {torch::ones({4}), torch::zeros({4})},
                                 .left = layer(2, 4),
                                 .right = layer(3, 4),
                                 .output = layer(5, 6)};
  const Tensor weights = torch::randn({7, 7, 5});
  const Tensor expected = ops::run(op, Kernels::kFused);
  const Tensor gradient = torch::autograd::grad({expected}, {op.input}, {weights})[0];
  for (const int64_t most_products : {1, 130}) {
    const Tensor pair = ops::reference::run_in_parts(op, Kernels::kReference, most_products);
    EXPECT_TRUE(pair.allclose(expected, 1e-5, 1e-5));
    EXPECT_TRUE(
        torch::autograd::grad({pair}, {op.input}, {weights})[0].allclose(gradient, 1e-5, 1e-5));
  }
}

TEST(ReferenceSmoothLddt, InPartsEqualsTheFusedKernel) {
  torch::manual_seed(0);
  const ops::SmoothLddt op{.points = torch::randn({5, 6, 3}).requires_grad_(),
                           .true_points = torch::randn({6, 3}),
                           .radii = torch::full({6}, 3.0),
                           .thresholds = {0.5, 1, 2, 4}};
  const Tensor weights = torch::randn({5});
  const Tensor expected = ops::run(op, Kernels::kFused);
  const Tensor gradient = torch::autograd::grad({expected}, {op.points}, {weights})[0];
  for (const int64_t most_pairs : {1, 80}) {
    const Tensor lost = ops::reference::run_in_parts(op, most_pairs);
    EXPECT_TRUE(lost.allclose(expected, 1e-5, 1e-6));
    EXPECT_TRUE(
        torch::autograd::grad({lost}, {op.points}, {weights})[0].allclose(gradient, 1e-5, 1e-6));
  }
}

TEST(ReferenceLayerNorm, CountsEveryRowInTheGradientUnderBfloat16) {
  const ops::Affine norm{torch::ones({8}).requires_grad_(), torch::zeros({8}).requires_grad_()};
  const Tensor rows = torch::ones({10'000, 8}, torch::kBFloat16);
  ops::reference::normalize(rows, norm, Kernels::kReference).sum().backward();
  EXPECT_TRUE(norm.bias.grad().equal(torch::full({8}, 10'000.0)));
}

}  // namespace
}  // namespace pleat::testing
