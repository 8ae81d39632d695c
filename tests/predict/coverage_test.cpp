#include "predict/coverage.h"

#include <cmath>

#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using ::testing::ElementsAre;

std::vector<bio::Token> tokens_of(std::string_view rows) {
  std::vector<bio::Token> tokens;
  for (const char letter : rows) {
    tokens.push_back(letter == '-' ? bio::kGap : bio::aligned_token(letter));
  }
  return tokens;
}

TEST(Coverage, PutsPairedRowsFirstAndCountsIdentityOverTheChainsOfARow) {
  const std::vector<report::ChainLength> chains{{"A", 2}, {"B", 2}};
  const Coverage coverage(tokens_of("MKTA--TAMW--MWW-"), chains);
  EXPECT_THAT(coverage.depth, ElementsAre(3, 3, 3, 2));
  const std::vector<float> expected{1,   1,   1,   1,   .25, .25, .25, NAN,
                                    .5F, .5F, NAN, NAN, NAN, NAN, 1,   1};
  EXPECT_THAT(coverage.identity.values,
              ::testing::Pointwise(::testing::NanSensitiveFloatEq(), expected));
}

TEST(Coverage, SamplesADeepAlignmentButCountsAllOfIt) {
  std::string rows;
  for (int row = 0; row < 1000; ++row) {
    rows += row % 4 == 0 ? "MK" : "M-";
  }
  const Coverage coverage(tokens_of(rows), std::vector<report::ChainLength>{{"A", 2}});
  EXPECT_THAT(coverage.depth, ElementsAre(1000, 250));
  EXPECT_EQ(coverage.identity.values.size(), 2 * report::kMostCells);
  EXPECT_EQ(std::ranges::count(coverage.identity.values, 1), 2 * report::kMostCells / 4);
}

}  // namespace
}  // namespace pleat::testing
