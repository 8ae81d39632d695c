#include <csignal>
#include <thread>

#include "tests/cli/program.h"
#include "weights/checkpoints.h"
#include "weights/safetensors.h"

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

  // Validation is what `eval` does.
  succeed({"eval", "--weights", "run", "--data", demo_data, "--out", "scores"});
  EXPECT_EQ(json("scores/summary.json")["count"], 2);
  EXPECT_NEAR(json("scores/summary.json")["mean"]["lddt_ca"], rows.back()["valid_lddt_ca"], 1e-4);
  EXPECT_THAT(read_file(scratch / "scores/targets.csv"), HasSubstr("\n1lfm_A,103,"));
}

TEST_F(Train, AResumedRunEqualsAnUnbrokenOneBitForBit) {
  const auto run = [&](const char* name, const char* steps, const char* workers) {
    succeed(train(
        name, {steps, workers, "train.batch_size=2", "train.max_recycles=2",
               "train.clamped_fraction=0.5", "model.evoformer.triangle_attention.dropout=0.25"}));
  };
  run("whole", "train.steps=8", "data.workers=1");
  run("parts", "train.steps=4", "data.workers=3");
  const Path rows = scratch / "parts/metrics.jsonl";
  write_file(rows, read_file(rows) + "{\"step\":5}\n{\"ste");  // As a killed run leaves it.
  run("parts", "train.steps=8", "data.workers=2");

  const TensorFile resumed = read_safetensors(checkpoint_path(scratch / "parts", 8));
  for (const auto& [name, tensor] :
       read_safetensors(checkpoint_path(scratch / "whole", 8)).tensors) {
    EXPECT_TRUE(resumed.at(name).equal(tensor)) << name;
  }
  ASSERT_EQ(metrics("parts").size(), 8);
  EXPECT_EQ(metrics("parts")[4]["loss"], metrics("whole")[4]["loss"]);
}

TEST_F(Train, ALiveRunLocksItsFolderAndSavesOnSigterm) {
  const Arguments arguments = train("run", {"train.steps=100000", "train.checkpoint_every=2",
                                            "train.keep_checkpoints=2", "threads=1"});
  const int process = start(arguments);
  for (int waits = 0; waits < 1200 && list_checkpoints(scratch / "run").empty(); ++waits) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  expect_refusal(arguments, {"another run is using"});
  kill(process, SIGTERM);
  EXPECT_EQ(finish(process).status, 0);
  const std::vector<Path> checkpoints = list_checkpoints(scratch / "run");
  ASSERT_EQ(checkpoints.size(), 2);
  EXPECT_EQ(checkpoints.back(), checkpoint_path(scratch / "run", metrics("run").back()["step"]));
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

TEST_F(Train, MetricsSurviveTheLossOfTheCheckpoints) {
  succeed(train("run"));
  const std::string rows = read_file(scratch / "run/metrics.jsonl");
  fs::remove_all(scratch / "run/checkpoints");
  succeed(train("run", {"train.steps=1"}));
  const auto is_copy = [&](const Path& file) {
    return fs::is_regular_file(file) && read_file(file) == rows;
  };
  EXPECT_EQ(std::ranges::count_if(fs::directory_iterator(scratch / "run"), is_copy), 1);
}

TEST_F(Train, StartsFromGivenWeightsThatLackAPaeHeadAndResumesWithoutThem) {
  succeed(train("first", {"model.heads.pae=false"}));
  Arguments again = train("second", {"train.initial_weights=first", "train.learning_rate=0"});
  succeed(again);
  const TensorFile second = read_safetensors(checkpoint_path(scratch / "second", 2));
  for (const auto& [name, tensor] :
       read_safetensors(checkpoint_path(scratch / "first", 2)).tensors) {
    EXPECT_TRUE(name.starts_with("trainer/") || second.at(name).equal(tensor)) << name;
  }
  fs::remove_all(scratch / "first");
  again.emplace_back("train.steps=3");
  succeed(again);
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
