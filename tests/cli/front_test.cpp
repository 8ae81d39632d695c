#include "tests/cli/program.h"

namespace pleat::testing {
namespace {

using ::testing::HasSubstr;
using Front = Program;

TEST_F(Front, NeedsNoLibTorchToReadAndScoreStructures) {
  program = scratch / "alone/bin/pleat";
  std::filesystem::create_directories(program.parent_path());
  std::filesystem::copy_file(PLEAT_PROGRAM, program);
  const std::string crambin = demo_data + "/structures/1ejg_A.pdb.gz";
  EXPECT_EQ(nlohmann::json::parse(succeed({"score", crambin, crambin, "--json"}))["lddt_ca"], 1.0);
  EXPECT_THAT(succeed({"inspect", crambin}), HasSubstr("TTCCPSIVARSNFNVCRLPGT"));

  const Outcome doctor = pleat({"doctor"});
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT(doctor.err, HasSubstr("alone/libexec/pleat-torch: No such file"));
}

TEST_F(Front, FindsTheRestOfTheProgramThroughALink) {
  program = scratch / "linked";
  std::filesystem::create_symlink(PLEAT_PROGRAM, program);
  EXPECT_THAT(succeed({"train", "--help"}), HasSubstr("train [OPTIONS]"));
}

}  // namespace
}  // namespace pleat::testing
