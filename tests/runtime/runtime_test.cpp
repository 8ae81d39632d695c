#include "runtime/allocator.h"
#include "runtime/recompute.h"
#include "tests/torch_support/tensors.h"

namespace pleat::testing {
namespace {

/// How many times three blocks of 1 MiB each run in a forward and backward pass.
int count_runs(int64_t budget) {
  reuse_freed_memory();
  const Context context{.activation_budget = &budget};
  const Tensor weight = torch::full({}, 2.).requires_grad_();
  int runs = 0;
  Tensor values = torch::ones({1 << 18});  // Needs no gradient, as after a frozen layer.
  for (int block = 0; block < 3; ++block) {
    values = recomputable(context, {values}, [&](const Tensors& in) {
      ++runs;
      return Tensors{in[0] * weight};
    })[0];
  }
  values.mean().backward();
  EXPECT_EQ(weight.grad().item<float>(), 12);  // d(w³)/dw
  return runs;
}

TEST(Recompute, OnlyBlocksBeyondTheBudgetRunTwice) {
  EXPECT_EQ(count_runs(100 << 20), 3);
  EXPECT_EQ(count_runs(1 << 19), 5);
  EXPECT_EQ(count_runs(0), 6);
}

}  // namespace
}  // namespace pleat::testing
