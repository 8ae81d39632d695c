#include "runtime/allocator.h"
#include "runtime/recompute.h"
#include "tests/torch_support/tensors.h"

namespace pleat::testing {
namespace {

Tensor factors(const Context& context, const char* name) {
  return context.dropout_factors(name, 0.25, {200, 200}, torch::empty({0}));
}

TEST(Dropout, DropsTheGivenShareAndKeepsTheMean) {
  const Tensor drawn = factors({.dropout_seed = seed_tensor(Seed(1))}, "a");
  EXPECT_NEAR((drawn == 0).to(torch::kFloat32).mean().item<double>(), 0.25, 0.01);
  EXPECT_NEAR(drawn.mean().item<double>(), 1, 0.015);
  EXPECT_FALSE(factors({}, "a").defined());
}

TEST(Dropout, IsAFunctionOfSampleSiteAndName) {
  const Context context{.dropout_seed = seed_tensor(Seed(1))};
  const Tensor drawn = factors(context, "a");
  EXPECT_TRUE(drawn.equal(factors(context, "a")));
  const Context as_on_a_gpu{.kernels = Kernels::kReference, .dropout_seed = context.dropout_seed};
  EXPECT_TRUE(drawn.equal(factors(as_on_a_gpu, "a")));
  for (const Tensor& other : {factors(context, "b"), factors(context.at(1), "a"),
                              factors({.dropout_seed = seed_tensor(Seed(5))}, "a")}) {
    EXPECT_NEAR((drawn * other).mean().item<double>(), 1, 0.03);  // Independent draws.
  }
}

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
