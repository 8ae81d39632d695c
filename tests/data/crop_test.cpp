#include "data/crop.h"

#include <set>

#include "tests/support/support.h"

namespace pleat::testing {
namespace {

/// Straight chains of 30 columns, 4 Å apart along x. Each starts at a place in `starts`.
std::vector<Column> rods(const std::vector<bio::Vec3>& starts) {
  std::vector<Column> columns;
  for (int64_t chain = 0; const auto& [x, y, z] : starts) {
    for (int step = 0; step < 30; ++step) {
      columns.push_back({.chain = chain, .centre = {{x + 4 * static_cast<float>(step), y, z}}});
    }
    ++chain;
  }
  return columns;
}

TEST(Crops, OfOneChainAreWindowsThatStartAtTheSeedsFirstDraw) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Crop window(Random(Seed(seed)).below(30 - 8 + 1), 8, 8);
    EXPECT_EQ(choose_columns(rods({{}}), 8, 1, Seed(seed)), window.columns);
  }
  EXPECT_EQ(choose_columns(rods({{}, {}}), 100, 1, Seed()), Crop(0, 60, 60).columns);
}

TEST(Crops, OfChainsThatDoNotTouchAreFullAndHaveOneStretchOfEach) {
  const std::vector<Column> columns = rods({{0, 0, 0}, {0, 50, 0}, {0, 100, 0}});
  std::set<int64_t> seen;
  std::set<size_t> chain_counts;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const std::vector<int64_t> crop = choose_columns(columns, 40, 0.5, Seed(seed));
    ASSERT_EQ(crop.size(), 40);
    std::set<int64_t> chains{crop[0] / 30};
    for (size_t i = 1; i < crop.size(); ++i) {
      EXPECT_TRUE(chains.insert(crop[i] / 30).second || crop[i] == crop[i - 1] + 1);
    }
    seen.insert(crop.begin(), crop.end());
    chain_counts.insert(chains.size());
  }
  EXPECT_EQ(seen.size(), columns.size());
  EXPECT_THAT(chain_counts, ::testing::ElementsAre(2, 3));
}

TEST(Crops, InSpaceHoldWhatIsNearestToAnInterface) {
  std::vector<Column> columns = rods({{0, 0, 0}, {125, 0, 0}});  // Only 29 and 30 touch, at 9 Å.
  columns[28].centre.reset();
  std::set<std::vector<int64_t>> crops;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    crops.insert(choose_columns(columns, 4, 1, Seed(seed)));
  }
  EXPECT_EQ(crops, (std::set<std::vector<int64_t>>{{26, 27, 29, 30}, {29, 30, 31, 32}}));
}

TEST(Crops, HaveAllOfAGroupOrNone) {
  std::vector<Column> columns = rods({{0, 0, 0}, {0, 5, 0}});
  for (int64_t index = 30; index < 60; ++index) {
    columns[index].group = index < 36 ? 0 : 1;  // The second is larger than the crop.
  }
  std::set<int64_t> counts;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const std::vector<int64_t> crop = choose_columns(columns, 16, 0.5, Seed(seed));
    EXPECT_THAT(crop.size(), ::testing::AllOf(::testing::Gt(0), ::testing::Le(16)));
    counts.insert(std::ranges::count_if(crop, [](int64_t index) { return index >= 30; }));
  }
  EXPECT_THAT(counts, ::testing::ElementsAre(0, 6));
}

}  // namespace
}  // namespace pleat::testing
