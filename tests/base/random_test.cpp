#include "base/random.h"

#include <set>

#include "tests/support/support.h"

namespace pleat::testing {
namespace {

TEST(Random, MixIsSplitMix64) { EXPECT_EQ(Seed::mix(0), 0xe220a8397b1dcdaf); }

TEST(Random, EveryPlaceInTheTreeHasItsOwnStream) {
  std::set<uint64_t> first_draws;
  for (uint64_t place = 0; place < 1000; ++place) {
    first_draws.insert(Random(Seed(place % 10).at(place / 10 % 10).at(place / 100)).bits());
  }
  EXPECT_EQ(first_draws.size(), 1000);
}

TEST(Random, NormalDrawsHaveZeroMeanAndUnitVariance) {
  constexpr int kDraws = 100000;
  Random random(Seed(1));
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kDraws; ++i) {
    const double draw = random.normal();
    sum += draw;
    squares += draw * draw;
  }
  EXPECT_NEAR(sum / kDraws, 0, 0.01);
  EXPECT_NEAR(squares / kDraws, 1, 0.02);
}

}  // namespace
}  // namespace pleat::testing
