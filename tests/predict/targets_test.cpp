#include "predict/targets.h"

#include "tests/support/support.h"

namespace pleat::testing {
namespace {

TEST(Targets, AreReadOnceWhileTheyFitInMemoryAndCheckedInAnyCase) {
  const Scratch scratch;
  scratch.write("in/a.a3m", ">a\nMKTA\n");
  scratch.write("in/b.a3m", ">b\nMKTA\n");
  const std::vector<Target> targets = find_targets(scratch / "in", {}, /*kept_bytes=*/12);
  scratch.write("in/a.a3m", ">a\nWWWW\n");
  scratch.write("in/b.a3m", ">b\nWWWW\n");
  EXPECT_EQ(std::get<Example>(*targets.at(0).load()).alignment.query, "MKTA");
  EXPECT_EQ(std::get<Example>(*targets.at(1).load()).alignment.query, "WWWW");

  scratch.write("in/b.fasta", ">b\nMKTA\n");
  EXPECT_THAT([&] { find_targets(scratch / "in", {}, 0); }, FailsWith("b.a3m", "b.fasta"));
}

}  // namespace
}  // namespace pleat::testing
