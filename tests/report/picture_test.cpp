#include "report/picture.h"

#include <cmath>

#include "base/random.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using namespace report;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// The wide frame spans 60 to 660 across and 48 to 328 down, and the square one 60 to 460 and 48 to
// 448.

TEST(Picture, OfPlddtBreaksItsLineBetweenChains) {
  const std::vector<float> plddt{100, 50, 0, 25};
  EXPECT_THAT(plddt_picture({"t", {{"A", 2}, {"B", 2}}}, plddt),
              AllOf(HasSubstr(R"(d="M135.0 48.0L285.0 188.0")"),
                    HasSubstr(R"(d="M435.0 328.0L585.0 258.0")"), HasSubstr(R"(d="M360.0 44V328")"),
                    HasSubstr(">A<"), HasSubstr(">B<")));
}

TEST(Picture, OfPaeHasAlignedResiduesDownwardsAndBoundariesOnBothAxes) {
  const Heatmap pae{2, {0, 32, 0, 0}};
  EXPECT_THAT(pae_picture({"t", {{"A", 1}, {"B", 1}}}, pae, 32),
              AllOf(HasSubstr(R"(stroke="#00441b" d="M0 0h1M0 1h2")"),
                    HasSubstr(R"(stroke="#f7fcf5" d="M1 0h1")"),
                    HasSubstr(R"(y="152.0" text-anchor="end">1<)"),
                    HasSubstr("M260.0 44V448M60 248.0H464")));
}

TEST(Picture, OfCoverageLeavesGapsBlank) {
  const Heatmap identity{3, {1, 1, 1, 1, NAN, 1}};
  EXPECT_THAT(coverage_picture({"t", {{"A", 3}}}, identity, 2, std::vector<float>{2, 1, 2}),
              AllOf(HasSubstr(R"(d="M0 0h3M0 1h1M2 1h1")"), HasSubstr("L360.0 188.0")));
}

TEST(Picture, ShowsAnyTitleAsValidText) {
  EXPECT_THAT(plddt_picture({"<a>\xff\x01" + std::string(500, 'x') + "end", {{"A", 1}}},
                            std::vector<float>{50}),
              AllOf(HasSubstr("&#60;a&#62;??x"), HasSubstr("x…x"), HasSubstr("xend<"),
                    Not(HasSubstr("\xff"))));
}

TEST(Picture, OfPureNoiseStaysUnderHalfAMegabyte) {
  Heatmap noise{kMostCells, std::vector<float>(kMostCells * kMostCells)};
  Random random(Seed(1));
  std::ranges::generate(noise.values, [&] { return 32 * random.uniform(); });
  EXPECT_LT(pae_picture({"t", {{"A", 2000}}}, noise, 32).size(), 500'000);
}

}  // namespace
}  // namespace pleat::testing
