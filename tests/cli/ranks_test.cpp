#ifdef PLEAT_MPIRUN

#include <csignal>

#include "tests/cli/program.h"
#include "weights/checkpoints.h"

namespace pleat::testing {
namespace {

using ::testing::HasSubstr;

class TwoRanks : public Program {
 protected:
  TwoRanks() {
    // Open MPI's consent to run in a container, and on a machine of one core.
    launcher = {"env",
                "OMPI_ALLOW_RUN_AS_ROOT=1",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
                PLEAT_MPIRUN,
                "-n",
                "2"};
#ifdef PLEAT_SANITIZED
    // Open MPI overwrites the sanitizer's mmap, and never frees some of its own memory.
    launcher.insert(launcher.begin() + 1,
                    {"OMPI_MCA_memory=^patcher", "LSAN_OPTIONS=detect_leaks=0"});
#endif
  }

  static Arguments run(const std::string& name, const Arguments& overrides) {
    Arguments arguments = train(name, {"device=cpu", "threads=1", "train.batch_size=2"});
    arguments.insert(arguments.end(), overrides.begin(), overrides.end());
    return arguments;
  }
};

TEST_F(TwoRanks, WithOneSampleEachEqualOneRankWithTwoThroughARestart) {
  const auto steps = [](const char* name, const char* count) {
    return run(name, {count, "train.max_recycles=1", "data.valid=valid.txt"});
  };
  const Outcome outcome = pleat(steps("two", "train.steps=3"));
  EXPECT_THAT(outcome.err, ::testing::Not(::testing::ContainsRegex("finished.*finished")));
  EXPECT_THAT(outcome.err, HasSubstr("on 2 ranks"));
  succeed(steps("two", "train.steps=6"));
  launcher = {};
  succeed(steps("one", "train.steps=6"));

  const NamedTensors two = checkpoint("two", 6);
  for (const auto& [name, tensor] : checkpoint("one", 6)) {
    ASSERT_TRUE(near(two.at(name), tensor, 1e-6)) << name;
  }
  ASSERT_EQ(metrics("two").size(), 6);
  for (const char* key : {"loss", "gradient_norm", "valid_lddt_ca", "valid_contact_precision"}) {
    EXPECT_NEAR(metrics("two").back()[key], metrics("one").back()[key], 1e-5) << key;
  }
}

TEST_F(TwoRanks, SaveAndStopTogetherOnASignal) {
  const int process = start(run("run", {"train.steps=100000", "train.checkpoint_every=5"}));
  wait_for_checkpoint("run");
  kill(process, SIGUSR1);
  EXPECT_EQ(finish(process).status, 0);
  EXPECT_EQ(list_checkpoints(scratch / "run").back(),
            checkpoint_path(scratch / "run", metrics("run").back()["step"]));
}

TEST_F(TwoRanks, BothStopWhenOneFails) {
  scratch.write("taken/notes.txt", "Only the leader looks here.");
  const Outcome outcome = pleat(run("taken", {}));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("already exists"));
}

TEST_F(TwoRanks, BothStopWhenTheSecondRunsOutOfMemoryInAStep) {
#ifdef PLEAT_SANITIZED
  GTEST_SKIP() << "a sanitizer cannot start under a limit on memory";
#endif
  launcher.insert(launcher.end(),
                  {"sh", "-c", R"([ $PMIX_RANK = 0 ] || ulimit -d 1000000; exec "$@")", "sh"});
  const Outcome outcome = pleat(run("run", {"data.crop_size=100", "kernels=reference",
                                            "model.extra_msa.outer_product_channels=160"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("starting at step 1"));
  EXPECT_THAT(outcome.err, HasSubstr("out of memory"));
}

TEST_F(TwoRanks, RefuseToTrainOnDifferentChains) {
  scratch.write("0.txt", "1ubi_A");
  scratch.write("1.txt", "1ejg_A");
  launcher.insert(launcher.end(),
                  {"sh", "-c", R"(exec "$@" "data.train=$PWD/$PMIX_RANK.txt")", "sh"});
  EXPECT_THAT(pleat(run("run", {})).err, HasSubstr("the ranks differ in their data"));
}

TEST_F(TwoRanks, RefuseABatchThatTheyCannotShare) {
  EXPECT_THAT(pleat(run("run", {"train.batch_size=3"})).err, HasSubstr("a multiple of 2"));
}

}  // namespace
}  // namespace pleat::testing

#endif
