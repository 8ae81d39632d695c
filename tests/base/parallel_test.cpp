#include "base/parallel.h"

#include "base/error.h"
#include "tests/support/support.h"

namespace pleat {
namespace {

TEST(ParallelFor, VisitsEachIndexOnce) {
  for (const int64_t threads : {0, 1, 3, 200}) {
    std::vector<int> visits(50);
    parallel_for(visits.size(), threads, [&](size_t index) { ++visits[index]; });
    EXPECT_THAT(visits, ::testing::Each(1)) << threads;
  }
}

TEST(ParallelFor, PassesOnAnException) {
  const auto work = [](size_t index) {
    if (index == 7) {
      fail("no seven");
    }
  };
  EXPECT_THAT([&] { parallel_for(50, 3, work); }, testing::FailsWith("no seven"));
}

}  // namespace
}  // namespace pleat
