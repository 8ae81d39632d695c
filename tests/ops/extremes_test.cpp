#include <cmath>
#include <limits>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <torch/autograd.h>

#include "ops/operations.h"

namespace pleat::ops {
namespace {

Affine random_layer(int64_t outputs, int64_t inputs) {
  return {torch::randn({outputs, inputs}), torch::randn({outputs})};
}

Affine plain_norm(int64_t channels) { return {torch::ones({channels}), torch::zeros({channels})}; }

Transition random_transition() {
  return {torch::randn({5, 8}), plain_norm(8), random_layer(16, 8), random_layer(8, 16)};
}

TEST(FusedAttention, PicksOneValueWhenItsLogitIsHuge) {
  const Tensor value = torch::randn({1, 200, 1, 8});
  const Tensor bias = torch::zeros({1, 1, 3, 200});
  bias.select(3, 150).fill_(1e4);
  bias.select(3, 0).fill_(-std::numeric_limits<float>::infinity());
  const Tensor attended =
      run(Attention{torch::randn({1, 3, 1, 8}), value, value, bias, torch::ones({1, 200})},
          Kernels::kFused);
  EXPECT_TRUE(attended.equal(value.narrow(1, 150, 1).expand_as(attended)));
}

TEST(FusedAttention, GivesPaddingNoWeightAndNoGradient) {
  for (const int64_t queries : {1, 20}) {
    const Tensor key = torch::randn({1, 200, 2, 8}).requires_grad_();
    const Tensor mask = torch::zeros({1, 200});
    mask.narrow(1, 100, 30).fill_(1);
    const Tensor value = (7 + 1e6 * (1 - mask)).view({1, 200, 1, 1}).expand_as(key);
    const Tensor attended =
        run(Attention{torch::randn({1, queries, 2, 8}), key, value, {}, mask}, Kernels::kFused);
    attended.sum().backward();
    EXPECT_TRUE(attended.allclose(torch::full_like(attended, 7)));
    EXPECT_EQ(key.grad().index({mask == 0}).count_nonzero().item<int64_t>(), 0);
  }
}

TEST(FusedAttention, GivesZerosWithoutKeysAndNothingWithoutQueries) {
  const Tensor some = torch::randn({2, 3, 1, 8});
  const Tensor none = torch::randn({2, 0, 1, 8});
  EXPECT_TRUE(run(Attention{some, none, none, {}, torch::ones({2, 0})}, Kernels::kFused)
                  .equal(torch::zeros_like(some)));
  EXPECT_TRUE(
      run(Attention{none, some, some, {}, torch::ones({2, 3})}, Kernels::kFused).equal(none));
}

TEST(FusedWindowAttention, GivesNoGradientToAHugeBiasPastTheLastAtom) {
  const Tensor atoms = torch::randn({1, 3, 1, 8});
  const Tensor bias = torch::full({1, 1, 8, 3}, 89.0).requires_grad_();
  run(WindowAttention{atoms, atoms, atoms, bias, torch::arange(3).unsqueeze(0),
                      torch::ones({1, 3})},
      Kernels::kFused)
      .sum()
      .backward();
  EXPECT_EQ(bias.grad().narrow(2, 3, 5).count_nonzero().item<int64_t>(), 0);
}

TEST(FusedTriangleMultiplication, AddsNothingThroughAShutGate) {
  const Tensor input = torch::randn({4, 4, 8}).requires_grad_();
  const Affine layer = random_layer(8, 8);
  const Affine shut{layer.weight, torch::full({8}, -1e4)};
  const Affine open{layer.weight, torch::full({8}, 1e4)};
  const Tensor output =
      run(TriangleMultiplication{input, torch::ones({4, 4}), Edges::kOutgoing, plain_norm(8), layer,
                                 open, layer, open, plain_norm(8), layer, shut},
          Kernels::kFused);
  output.sum().backward();
  EXPECT_TRUE(output.equal(input));
  EXPECT_TRUE(input.grad().equal(torch::ones_like(input)));
}

TEST(FusedKernels, PassOnANaN) {
  const Transition transition = random_transition();
  transition.expand.bias[3] = NAN;
  EXPECT_TRUE(run(transition, Kernels::kFused).isnan().all().item<bool>());

  const Tensor value = torch::randn({1, 9, 1, 8});
  const Tensor key = value.clone();
  key[0][4] = NAN;
  const Attention attention{value, key, value, {}, torch::ones({1, 9})};
  EXPECT_TRUE(run(attention, Kernels::kFused).isnan().all().item<bool>());
}

TEST(FusedKernels, GiveAStridedBiasItsGradient) {
  Transition op = random_transition();
  const Tensor biases = torch::zeros({8, 2}).requires_grad_();
  op.contract.bias = biases.select(1, 0);
  run(op, Kernels::kFused).sum().backward();
  EXPECT_TRUE(biases.grad().equal(torch::tensor({5.F, 0.F}).expand({8, 2})));
}

TEST(FusedKernels, NameAnArgumentOfTheWrongShape) {
  const auto expect_refusal = [](const auto& op, const char* message) {
    EXPECT_THAT([&] { run(op, Kernels::kFused); },
                ::testing::ThrowsMessage<c10::Error>(::testing::HasSubstr(message)));
  };
  const Tensor pair = torch::randn({4, 4, 8});
  const Tensor heads = pair.unsqueeze(2);
  expect_refusal(Linear{.input = pair, .projection = random_layer(3, 16)},
                 "Linear: projection.weight must be [any, 8], not [3, 16]");
  expect_refusal(TriangleMultiplication{pair, torch::ones({4})},
                 "TriangleMultiplication: mask must be [4, 4], not [4]");
  expect_refusal(Attention{heads, heads, heads},
                 "Attention: key_mask must be [4, 4], not undefined");
  expect_refusal(Gating{torch::randn({4, 1, 8}), pair},
                 "Gating: logits must be the last axes of [4, 4, 8], not [4, 1, 8]");
}

TEST(FusedKernels, CanRunARetainedGraphTwice) {
  const Transition op = random_transition();
  op.input.requires_grad_();
  const Tensor loss = run(op, Kernels::kFused).square().sum();
  const auto gradient = [&] {
    return torch::autograd::grad({loss}, {op.input}, {}, /*retain_graph=*/true)[0];
  };
  EXPECT_TRUE(gradient().equal(gradient()));
}

TEST(FusedKernels, RefuseAnArgumentThatChangedBeforeTheBackwardPass) {
  const Transition op = random_transition();
  op.expand.weight.requires_grad_();
  const Tensor loss = run(op, Kernels::kFused).sum();
  op.input.add_(1);
  EXPECT_THROW(loss.backward(), c10::Error);
}

}  // namespace
}  // namespace pleat::ops
