#include <torch/cuda.h>

#include "tests/cli/program.h"
#include "weights/checkpoints.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using Train = Program;

TEST_F(Train, LearnsValidatesAndSaysHowManyChainsHaveNoAlignment) {
  const Outcome outcome = pleat(train("run", {"train.steps=100", "data.valid=valid.txt"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("10 training chains, 6 of them with no alignment"));
  const auto rows = metrics("run");
  ASSERT_EQ(rows.size(), 100);
  EXPECT_EQ(rows.back()["step"], 100);
  EXPECT_NEAR(rows.front()["distogram"], std::log(64), 1e-4);  // Every bin is as likely at first.
  double last_epoch = 0;
  for (const nlohmann::json& row : std::span(rows).last(10)) {
    last_epoch += row["distogram"].get<double>() / 10;
  }
  EXPECT_LT(last_epoch, std::log(64) - 0.5);

  EXPECT_THAT(read_file(scratch / "run/report.html"), HasSubstr("distogram"));
  EXPECT_THAT(read_file(*fs::directory_iterator(scratch / "run/tensorboard")),
              HasSubstr("valid_lddt_ca"));

  // Validation is what `eval` does.
  succeed({"eval", "--weights", "run", "--data", demo_data, "--out", "scores"});
  EXPECT_EQ(json("scores/summary.json")["count"], 2);
  EXPECT_NEAR(json("scores/summary.json")["mean"]["lddt_ca"], rows.back()["valid_lddt_ca"], 1e-4);
  EXPECT_THAT(read_file(scratch / "scores/targets.csv"), HasSubstr("\n1lfm_A,103,"));
}

TEST_F(Train, NeverWritesOverOtherResults) {
  succeed(train("run"));
  const std::string rows = read_file(scratch / "run/metrics.jsonl");
  expect_refusal(train("run", {"train.learning_rate=0.1"}), {"run", "train.learning_rate"});
  succeed(train("run"));
  EXPECT_EQ(read_file(scratch / "run/metrics.jsonl"), rows);

  scratch.write("notes/metrics.jsonl", "mine");
  expect_refusal(train("notes"), {"notes", "already exists"});
  expect_refusal({"eval", "--weights", "run", "--data", demo_data, "--out", "notes"},
                 {"already exists"});
  scratch.write("w.safetensors", "mine");
  expect_refusal({"export", "run", "--out", "w.safetensors"}, {"already exists"});
}

TEST_F(Train, BadInputIsOneLineAndLeavesNoFolder) {
  expect_refusal(train("run", {"train.stpes=3"}), {"train.stpes", "train.steps"});
  expect_refusal(train("run", {"data.root=nowhere"}), {"nowhere", "no such folder"});
  expect_refusal({"train", "none.yaml", "--out", "run"}, {"none.yaml", "no such file"});
  expect_refusal({"train", scratch.write("empty.yaml", ""), "--out", "run"}, {"empty"});
  expect_refusal({"train", source_file("configs/small.yaml"), "--out", "run"}, {"data.root"});
  expect_refusal({"train", source_file("configs/small.yaml")}, {"--out"});
  if (!torch::cuda::is_available()) {
    expect_refusal(train("run", {"device=cuda"}), {"device=cpu"});
  }

  fs::copy(demo_data, scratch / "data", fs::copy_options::recursive);
  fs::resize_file(scratch / "data/structures/1lfm_A.pdb.gz", 3000);
  expect_refusal(train("run", {"data.root=data", "data.valid=valid.txt"}),
                 {"1lfm_A.pdb.gz", "truncated"});
  EXPECT_FALSE(fs::exists(scratch / "run"));
}

TEST_F(Train, ValidationChainsNeverJoinAnImplicitTrainingSet) {
  fs::copy(demo_data, scratch / "data", fs::copy_options::recursive);
  fs::remove(scratch / "data/train.txt");
  EXPECT_THAT(pleat(train("run", {"data.root=data"})).err, HasSubstr("10 training chains"));

  scratch.write("valid.txt", "1ubi_A\n");  // A typed list is the working folder's.
  succeed({"eval", "--weights", "run", "--data", "data", "--list", "valid.txt", "--out", "scores"});
  EXPECT_EQ(json("scores/summary.json")["count"], 1);
}

TEST_F(Train, AFailedValidationCostsNoTraining) {
  const Outcome outcome =
      pleat(train("run", {"train.steps=1", "train.learning_rate=1e30", "data.valid=valid.txt"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("step 1 is not validated"));
  EXPECT_EQ(list_checkpoints(scratch / "run").size(), 1);
}

TEST_F(Train, StepsThatAreNotFiniteAreNamedAndEndTheRunWithItsCheckpoints) {
  // The first step is sound, and throws the weights far out.
  const Outcome outcome = pleat(
      train("run", {"train.steps=50", "train.learning_rate=1e30", "train.checkpoint_every=1"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("step 2 is skipped: the gradient of [12]..._"));
  EXPECT_THAT(outcome.err, HasSubstr("10 steps in a row"));
  EXPECT_THAT(list_checkpoints(scratch / "run"),
              ::testing::ElementsAre(checkpoint_path(scratch / "run", 1)));
}

TEST_F(Train, AnErrorInTheLoaderEndsTheRunWithItsCause) {
  fs::copy(demo_data, scratch / "data", fs::copy_options::recursive);
  const int process =
      start(train("run", {"data.root=data", "train.steps=100000", "train.checkpoint_every=1"}));
  wait_for_checkpoint("run");
  fs::resize_file(scratch / "data/structures/1ubi_A.pdb.gz", 100);
  const Outcome outcome = finish(process);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("1ubi_A.pdb.gz"));
}

TEST_F(Train, RunningOutOfMemoryEndsTheRunWithAdvice) {
#ifdef PLEAT_SANITIZED
  GTEST_SKIP() << "a sanitizer cannot start under a limit on memory";
#endif
  launcher = {"prlimit", "--data=1000000000"};
  const Outcome outcome =
      pleat(train("run", {"device=cpu", "threads=1", "data.crop_size=100", "kernels=reference",
                          "model.extra_msa.outer_product_channels=256"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("pleat: out of memory; to train, lower"));
  succeed(train("run", {"threads=1"}));  // The folder does not hold the advice against its user.
}

using LongTrain = Program;

TEST_F(LongTrain, FitsOneProtein) {
  const Path list = scratch.write("one.txt", "1ubi_A\n");
  succeed({"train", source_file("configs/demo.yaml"), "--out", "run", "data.train=" + list.string(),
           "data.valid=" + list.string(), "data.crop_size=128", "train.minutes=0",
           "train.steps=1500", "train.decay_start=500", "train.decay_steps=1000"});
  EXPECT_GT(metrics("run").back()["valid_lddt_ca"], 0.9);
}

}  // namespace
}  // namespace pleat::testing
