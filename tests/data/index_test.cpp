#include "data/index.h"

#include <atomic>

#include "data/cache.h"
#include "data/prefetcher.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;

class Indexes : public ::testing::Test {
 protected:
  /// Asks a newly opened index for ten records of a version, and returns how many it had to make.
  static int fill(int version) {
    Index index("root");
    int made = 0;
    for (int number = 0; number < 10; ++number) {
      const std::string wanted = fmt::format("{} of version {}", number, version);
      const auto is_current = [&](const std::string& record) { return record == wanted; };
      const auto make = [&] { return ++made, std::string(wanted); };
      EXPECT_EQ(index.get(fmt::to_string(number), is_current, make), wanted);
    }
    return made;
  }

  static Path file() {
    fs::directory_iterator files(chain_cache());
    return *std::ranges::find_if(files, [](const Path& path) { return !path.has_extension(); });
  }

  Scratch scratch;
};

TEST_F(Indexes, MakeOnlyWhatIsMissingOrStale) {
  EXPECT_EQ(fill(1), 10);
  EXPECT_EQ(fill(1), 0);
  EXPECT_EQ(fill(2), 10);
  EXPECT_EQ(fill(2), 0);
}

TEST_F(Indexes, LoseOnlyTheRecordThatAKillTore) {
  fill(1);
  fs::resize_file(file(), fs::file_size(file()) - 3);
  EXPECT_EQ(fill(1), 1);
  EXPECT_EQ(fill(1), 0);
}

TEST_F(Indexes, DoNotGrowWithEveryChange) {
  fill(0);
  const uintmax_t size = fs::file_size(file());
  for (int version = 1; version < 10; ++version) {
    fill(version);
  }
  EXPECT_LE(fs::file_size(file()), 3 * size);
}

TEST_F(Indexes, OpenedAtOnceMakeEachRecordOnce) {
  Prefetcher<int> ranks([](int64_t) { return fill(1); }, 0, 4, 4);
  EXPECT_EQ(ranks.next() + ranks.next() + ranks.next() + ranks.next(), 10);
}

TEST(Prefetcher, ItemsAndErrorsArriveInOrder) {
  const auto make = [](int64_t index) {
    if (index == 7) {
      fail("item seven");
    }
    return index * index;
  };
  Prefetcher<int64_t> items(make, 4, 9, 3);
  for (const int64_t expected : {16, 25, 36}) {
    EXPECT_EQ(items.next(), expected);
  }
  EXPECT_THAT([&] { items.next(); }, FailsWith("item seven"));
  EXPECT_EQ(items.next(), 64);
  EXPECT_THROW(items.next(), c10::Error);
}

TEST(Prefetcher, StaysWithinItsLeadAndStopsEarly) {
  std::atomic<int> made = 0;
  Prefetcher<int>([&](int64_t) { return ++made; }, 0, 1'000'000, 2, 5).next();
  EXPECT_LE(made, 6);
}

}  // namespace
}  // namespace pleat::testing
