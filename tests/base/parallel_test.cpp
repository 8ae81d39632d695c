#include "base/parallel.h"

#include "base/error.h"
#include "base/memory.h"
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

TEST(ParallelFor, ByDefaultHasNoMoreThreadsThanFitTheMemory) {
  EXPECT_EQ(threads_that_fit(0, host_memory_limit() / 3), 1);
  EXPECT_EQ(threads_that_fit(0, 2 * host_memory_limit()), 1);
  EXPECT_EQ(threads_that_fit(0, host_memory_limit() / 4),
            std::min<int64_t>(2, threads_that_fit(0, 0)));
  EXPECT_EQ(threads_that_fit(5, host_memory_limit()), 5);
}

}  // namespace
}  // namespace pleat
