#include "tests/cli/program.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class Prepare : public Program {
 protected:
  Prepare() {
    fs::copy(demo_data, scratch / "data", fs::copy_options::recursive);
    fs::resize_file(scratch / "data/structures/1ejg_A.pdb.gz", 1000);
    scratch.write("data/msas/1ubi_A.a3m", ">another\nMKV\n");
  }
};

TEST_F(Prepare, ListsEachSkippedFileWithItsReasonAndGoesOn) {
  const Outcome outcome = pleat({"prepare", "data", "--threads", "2", "--json"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("1ejg_A.pdb.gz: the gzip stream is truncated"));
  const auto result = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(result["chains"], 10);
  ASSERT_EQ(result["skipped"].size(), 2);
  EXPECT_EQ(result["skipped"][1]["id"], "1ubi_A");
  EXPECT_THAT(result["skipped"][1]["reason"].get<std::string>(), HasSubstr("does not match"));
}

TEST_F(Prepare, FailsIfNothingCanBeRead) {
  const Outcome outcome = pleat({"prepare", "data", "--list", scratch.write("ids", "1ejg_A\n")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("no chain can be read"));
}

}  // namespace
}  // namespace pleat::testing
