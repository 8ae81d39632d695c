#include "ops/dropout.h"

#include <gtest/gtest.h>

namespace pleat::ops {
namespace {

Tensor factors(const Context& context, const char* name) {
  return dropout_factors(name, 0.25, {200, 200}, torch::empty({0}), context);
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
  const Context reference{.kernels = Kernels::kReference, .dropout_seed = context.dropout_seed};
  EXPECT_TRUE(drawn.equal(factors(reference, "a")));
  for (const Tensor& other : {factors(context, "b"), factors(context.at(1), "a"),
                              factors({.dropout_seed = seed_tensor(Seed(5))}, "a")}) {
    EXPECT_NEAR((drawn * other).mean().item<double>(), 1, 0.03);  // Independent draws.
  }
}

}  // namespace
}  // namespace pleat::ops
