#include "metrics/neighbors.h"

#include "tests/metrics/chains.h"

namespace pleat::metrics {
namespace {

TEST(CellList, FindsThePairsThatTryingAllWouldFind) {
  Random random(Seed(1));
  std::vector<bio::Vec3> points{{NAN, 0, 0}, {1e20, 0, 0}, {1e20, 1, 0}, {-3e6, 3e6, 0}};
  for (int i = 0; i < 400; ++i) {
    points.push_back(testing::noise(6, random)({}));
  }
  std::vector<std::pair<int, int>> expected;
  for (int i = 0; i < std::ssize(points); ++i) {
    for (int j = i + 1; j < std::ssize(points); ++j) {
      if (bio::distance(points[i], points[j]) < 3) {
        expected.emplace_back(i, j);
      }
    }
  }
  std::vector<std::pair<int, int>> found;
  CellList(points, 3).for_each_pair([&](int i, int j) { found.emplace_back(i, j); });
  std::ranges::sort(found);
  ASSERT_GT(expected.size(), 400);
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace pleat::metrics
