#include <ATen/Parallel.h>
#include <gtest/gtest.h>

#include "ops/check.h"
#include "ops/cpu/saved.h"
#include "ops/cpu/simd/targets.h"

namespace pleat::ops {
namespace {

constexpr double kTolerance = KernelCheck::kFloat32Tolerance;

class FusedKernel : public ::testing::TestWithParam<KernelCheck> {
 protected:
  ~FusedKernel() override {
    hwy::SetSupportedTargetsForTest(0);
    at::set_num_threads(threads_);
  }

  static double error(Gradients gradients = Gradients::kAll) {
    return GetParam().relative_error(torch::kCPU, torch::kFloat32, gradients);
  }

 private:
  int threads_ = at::get_num_threads();
};

TEST_P(FusedKernel, MatchesTheReferenceOnEveryInstructionSet) {
  at::set_num_threads(1);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_LT(error(), kTolerance) << hwy::TargetName(target);
  }
}

TEST_P(FusedKernel, MatchesTheReferenceOnSeveralThreads) {
  at::set_num_threads(3);
  const double first = error();
  EXPECT_LT(first, kTolerance);
  EXPECT_EQ(error(), first) << "a second run gave other bits";
}

TEST_P(FusedKernel, MatchesTheReferenceWithFrozenArguments) {
  at::set_num_threads(1);
  EXPECT_LT(error(Gradients::kActivations), kTolerance);
  EXPECT_LT(error(Gradients::kWeights), kTolerance);
  EXPECT_LT(error(Gradients::kNone), kTolerance);
}

TEST_P(FusedKernel, GivesTheSameBitsWithNoRoomToStash) {
  at::set_num_threads(1);
  const double stashed = error();
  cpu::Saved everything(cpu::Saved::Pass::kForward);
  everything.stash(1, cpu::Saved::kStashBytes / sizeof(float));
  EXPECT_EQ(error(), stashed);
}

INSTANTIATE_TEST_SUITE_P(Cpu, FusedKernel, ::testing::ValuesIn(kernel_checks()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace pleat::ops
