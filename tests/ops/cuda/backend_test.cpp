#include "ops/cuda/backend.h"

#include <regex>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ops/check.h"
#include "tests/ops/cuda/machine.h"

namespace pleat::ops {
namespace {

using torch::kBFloat16;

/// One rounding to bfloat16 has a relative error of up to 2⁻⁸, and an operation rounds a few times.
constexpr double kTolerance = 4.0 / 256;

class CudaKernels : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::optional<std::string> name = testing::kernel_device();
    if (!name) {
      GTEST_SKIP() << "no GPU from sm_80 on";
    }
    device_ = torch::Device(*name);
    torch::manual_seed(0);
  }

  Tensor random(torch::IntArrayRef shape, double scale = 1) const {
    return (scale * torch::randn(shape)).to(device_, kBFloat16);
  }

  Tensor mask(torch::IntArrayRef shape) const { return (random(shape) > -1).to(kBFloat16); }

  Attention attention(int64_t lines, int64_t queries, int64_t keys, int64_t channels) const {
    return {.query = random({lines, queries, 2, channels}).requires_grad_(),
            .key = random({lines, keys, 2, channels}).requires_grad_(),
            .value = random({lines, keys, 2, channels}).requires_grad_(),
            .bias = random({1, 2, queries, keys}).requires_grad_(),
            .key_mask = mask({lines, keys})};
  }

  torch::Device device_ = torch::kCPU;
};

struct AttentionResults {
  Tensor output;
  Tensor query;  ///< Gradients, like the rest
  Tensor key;
  Tensor value;
  Tensor bias;

  std::vector<Tensor> all() const { return {output, query, key, value, bias}; }
};

AttentionResults differentiate(const Attention& op, const Tensor& upstream, Kernels kernels) {
  const Tensor output = run(op, kernels);
  const auto gradients =
      torch::autograd::grad({output}, {op.query, op.key, op.value, op.bias}, {upstream});
  return {output, gradients[0], gradients[1], gradients[2], gradients[3]};
}

AttentionResults differentiate_exactly(const Attention& op, const Tensor& upstream) {
  const auto wide = [](const Tensor& tensor) { return tensor.to(torch::kFloat64); };
  return differentiate({wide(op.query), wide(op.key), wide(op.value), wide(op.bias), op.key_mask},
                       wide(upstream), Kernels::kReference);
}

/// The worst single element, relative to the largest one.
double worst_error(const Tensor& actual, const Tensor& expected) {
  const Tensor exact = expected.to(torch::kFloat64);
  return ((actual - exact).abs().max() / exact.abs().max()).item<double>();
}

void expect_exact_attention(const Attention& op, const Tensor& upstream) {
  ASSERT_TRUE(cuda::supports(op));
  const auto actual = differentiate(op, upstream, Kernels::kFused).all();
  const auto expected = differentiate_exactly(op, upstream).all();
  for (size_t index = 0; index < actual.size(); ++index) {
    EXPECT_LT(worst_error(actual[index], expected[index]), kTolerance) << index;
  }
}

// Cases whose names end in a width of no whole vectors would test only LibTorch's own bfloat16.
TEST_F(CudaKernels, TheDoctorsCasesReachEveryKernelAndMatchTheReference) {
  const std::regex fused(
      "(attention|axial|dropout|triangle|linear|outer|window|transition)_.*?([0-9]*)");
  for (const KernelCheck& check : kernel_checks()) {
    std::smatch parts;
    if (std::regex_match(check.name, parts, fused) && std::stoi("0" + parts.str(2)) % 8 == 0) {
      EXPECT_LT(check.relative_error(device_, kBFloat16),
                parts[1] == "transition" ? check.bfloat16_tolerance : kTolerance)
          << check.name;
    }
  }
  EXPECT_THAT(testing::kernels_never_launched(), ::testing::IsEmpty());
}

TEST_F(CudaKernels, FrozenWeightsOrConstantActivationsLeaveTheOtherGradientsRight) {
  int checked = 0;
  for (const KernelCheck& check : kernel_checks()) {
    if (check.name.starts_with("axial_attention_rows6x") || check.name.ends_with("x32_hidden32")) {
      for (const Gradients kind :
           {Gradients::kActivations, Gradients::kWeights, Gradients::kNone}) {
        EXPECT_LT(check.relative_error(device_, kBFloat16, kind), kTolerance) << check.name;
      }
      ++checked;
    }
  }
  EXPECT_EQ(checked, 2);
}

TEST_F(CudaKernels, EveryElementOfAttentionIsRightOnEitherSideOfATilesEdge) {
  for (const auto& [queries, keys, channels] :
       {std::array{63, 65, 8}, {65, 64, 16}, {64, 129, 24}, {129, 63, 32}, {65, 65, 40}}) {
    const Attention op = attention(6, queries, keys, channels);
    expect_exact_attention(op, random(op.query.sizes()));
  }
}

TEST_F(CudaKernels, AFullyMaskedLineAveragesItsValuesAndGivesItsLogitsNoGradient) {
  const Attention op = attention(1, 20, 70, 32);
  op.key_mask.zero_();
  const Tensor upstream = random(op.query.sizes());
  const AttentionResults results = differentiate(op, upstream, Kernels::kFused);
  const auto over_keys = [](const Tensor& tensor) {
    return tensor.sum(1, true, torch::kFloat64) / 70;
  };
  EXPECT_LT(worst_error(results.output, over_keys(op.value)), kTolerance);
  EXPECT_LT(worst_error(results.value, over_keys(upstream)), kTolerance);
  for (const Tensor& gradient : {results.query, results.key, results.bias}) {
    EXPECT_EQ(gradient.count_nonzero().item<int64_t>(), 0);
  }
}

TEST_F(CudaKernels, AttentionTakesHugeLogitsAndATileOfInfiniteBiases) {
  Attention op = attention(2, 20, 100, 16);
  const Tensor bias =
      op.bias.detach() + torch::linspace(-300, 300, 20, op.bias.options()).view({-1, 1});
  bias.narrow(3, 0, 64).fill_(-std::numeric_limits<double>::infinity());
  op.bias = bias.requires_grad_();
  expect_exact_attention(op, random(op.query.sizes()));
}

TEST_F(CudaKernels, AttentionGivesTheSameBitsInEveryRun) {
  const Attention op = attention(10, 30, 70, 16);
  const Tensor upstream = random(op.query.sizes());
  const auto first = differentiate(op, upstream, Kernels::kFused).all();
  const auto second = differentiate(op, upstream, Kernels::kFused).all();
  for (size_t index = 0; index < first.size(); ++index) {
    EXPECT_TRUE(first[index].equal(second[index])) << index;
  }
}

TEST_F(CudaKernels, AttentionReachesElementsPastTwoToThe31) {
  Attention op = attention(3, 20, 20, 8);
  const Tensor spread =
      torch::empty_strided(op.key.sizes(), {int64_t{1} << 30, 16, 8, 1}, op.key.options());
  op.key = spread.copy_(op.key.detach()).requires_grad_();
  expect_exact_attention(op, random(op.query.sizes()));
}

TEST_F(CudaKernels, AttentionTakesOneQueryWhoseStrideIsOdd) {
  Attention op = attention(2, 1, 256, 8);
  op.query = random({2, 2, 8, 1}).permute({0, 3, 1, 2}).requires_grad_();
  expect_exact_attention(op, random(op.query.sizes()));
}

TEST_F(CudaKernels, OtherTypesAndWidthsAreLeftToTheReference) {
  const auto linear = [&](int64_t channels, torch::Dtype dtype) {
    return Linear{random({3, channels}).to(dtype), {random({channels}), random({channels})}};
  };
  EXPECT_TRUE(cuda::supports(linear(256, kBFloat16)));
  EXPECT_FALSE(cuda::supports(linear(256, torch::kFloat32)));
  EXPECT_FALSE(cuda::supports(linear(384, kBFloat16)));
  EXPECT_FALSE(cuda::supports(linear(60, kBFloat16)));
  EXPECT_FALSE(cuda::supports(attention(1, 20, 20, 56)));
  EXPECT_FALSE(cuda::supports(attention(1, 20, 20, 12)));
}

/// A card takes the size of the benchmarks, at which all its multiprocessors are busy at once.
TEST_F(CudaKernels, EveryElementOfBothTriangleLayersIsRightAtFullSize) {
  const int64_t residues = device_.is_cuda() ? 256 : 18;
  const auto parameter = [&](torch::IntArrayRef shape, double scale) {
    return random(shape, scale).to(torch::kFloat32);
  };
  const auto linear = [&] { return Affine{parameter({128, 128}, 0.09), parameter({128}, 0.5)}; };
  const auto norm = [&] { return Affine{parameter({128}, 1), parameter({128}, 0.5)}; };
  const Tensor pair = random({residues, residues, 128}).requires_grad_();
  const Tensor upstream = random(pair.sizes());
  const Tensor pair_mask = mask({residues, residues});
  const Tensor dropout = 2 * mask({residues, 128});

  const auto expect_exact = [&](auto op) {
    ASSERT_TRUE(cuda::supports(op));
    const Tensor actual = run(op, Kernels::kFused);
    op.input = pair.to(torch::kFloat64);
    const Tensor expected = run(op, Kernels::kReference);
    const auto gradient = [&](const Tensor& output) {
      return torch::autograd::grad({output}, {pair}, {upstream.to(output.scalar_type())})[0];
    };
    EXPECT_LT(worst_error(actual, expected), kTolerance);
    EXPECT_LT(worst_error(gradient(actual), gradient(expected)), kTolerance);
  };
  expect_exact(TriangleMultiplication{pair, pair_mask, Edges::kIncoming, norm(), linear(), linear(),
                                      linear(), linear(), norm(), linear(), linear(), dropout});
  expect_exact(AxialAttention{pair, pair_mask, Axis::kColumns, 4, norm(), linear().weight,
                              linear().weight, linear().weight, linear(), linear(), Tensor(),
                              parameter({4, 128}, 0.09), dropout});
}

}  // namespace
}  // namespace pleat::ops
