#include <csignal>
#include <thread>

#include "tests/cli/program.h"
#include "weights/checkpoints.h"
#include "weights/safetensors.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class Resume : public Program {
 protected:
  /// With all that has state or draws at random.
  static Arguments busy_run(const std::string& run, const Arguments& overrides) {
    Arguments arguments =
        train(run, {"threads=1", "data.crop_size=12", "train.batch_size=2", "train.max_recycles=1",
                    "train.clamped_fraction=0.5", "model.evoformer.triangle_attention.dropout=0.25",
                    "train.lora.parameters=heads", "train.stages.late.first_step=7",
                    "train.stages.late.data.crop_size=16"});
    arguments.insert(arguments.end(), overrides.begin(), overrides.end());
    return arguments;
  }

  void expect_same_run(const Path& one, const Path& other, int64_t steps) const {
    const NamedTensors tensors = checkpoint(one, steps);
    for (const auto& [name, tensor] : checkpoint(other, steps)) {
      ASSERT_TRUE(tensors.at(name).equal(tensor)) << name;
    }
    const auto timeless_rows = [&](const Path& run) {
      std::vector<nlohmann::json> rows = metrics(run);
      std::ranges::for_each(rows, [](nlohmann::json& row) { row.erase("seconds"); });
      return rows;
    };
    EXPECT_EQ(metrics(one).size(), steps);
    EXPECT_EQ(timeless_rows(one), timeless_rows(other));
  }

  /// Half the kills come soon after the start, and half soon after the run has written something.
  void survive_kills(int kills) {
    const int64_t steps = 6 * static_cast<int64_t>(kills);
    const Arguments settings{fmt::format("train.steps={}", steps), "train.checkpoint_every=2",
                             "train.optimizer=soap", "train.validate_every=4",
                             "data.valid=" + scratch.write("short.txt", "1ejg_A").string()};
    succeed(busy_run("whole", settings));
    Random random{Seed(kills)};
    const auto last_write = [&] {
      std::error_code missing;
      return fs::last_write_time(scratch / "killed/checkpoints", missing);
    };
    int landed = 0;
    for (int round = 0; round < kills; ++round) {
      const auto before = last_write();
      const int process = start(busy_run("killed", settings));
      for (int waits = 0; round % 2 == 1 && waits < 5000 && last_write() == before; ++waits) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
      std::this_thread::sleep_for(
          std::chrono::milliseconds(random.below(round % 2 == 1 ? 120 : 500)));
      kill(process, SIGKILL);
      const Outcome outcome = finish(process);
      ASSERT_THAT(outcome.status, ::testing::AnyOf(0, -SIGKILL)) << outcome.err;
      landed +=
          outcome.status != 0 && !fs::exists(checkpoint_path(scratch / "killed", steps)) ? 1 : 0;
    }
    EXPECT_GT(landed, kills / 2) << "the run was over too soon";
    succeed(busy_run("killed", settings));
    expect_same_run("killed", "whole", steps);
    const auto best = [&](const char* run) {
      return read_safetensors(best_checkpoint_path(scratch / run)).metadata["step"];
    };
    EXPECT_EQ(best("killed"), best("whole"));
    EXPECT_EQ(std::ranges::distance(fs::directory_iterator(scratch / "killed/checkpoints")), 4);
  }
};

TEST_F(Resume, TwentyStepsEqualTenAndTenMoreBitForBit) {
  succeed(busy_run("whole", {"train.steps=20", "data.workers=1"}));
  succeed(busy_run("parts", {"train.steps=10", "data.workers=3"}));
  const Path rows = scratch / "parts/metrics.jsonl";
  write_file(rows, read_file(rows) + "{\"step\":11}\n{\"ste");  // As a killed run leaves it.
  succeed(busy_run("parts", {"train.steps=20", "data.workers=2"}));
  expect_same_run("parts", "whole", 20);
}

TEST_F(Resume, AKilledRunEndsAsAnUnbrokenOne) { survive_kills(6); }

TEST_F(Resume, ADamagedCheckpointIsReportedAndTheOneBeforeIsUsed) {
  const Arguments settings{"train.steps=6", "train.checkpoint_every=2"};
  succeed(train("whole", settings));
  fs::copy(scratch / "whole", scratch / "hurt", fs::copy_options::recursive);
  const Path newest = checkpoint_path(scratch / "hurt", 6);
  std::string bytes = read_file(newest);
  bytes[bytes.size() - 100] ^= 1;
  write_file(newest, bytes);

  const Outcome outcome = pleat(train("hurt", settings));
  EXPECT_THAT(outcome.err, HasSubstr(newest.filename()));
  EXPECT_THAT(outcome.err, HasSubstr("starting at step 5"));
  expect_same_run("hurt", "whole", 6);
  EXPECT_EQ(read_file(scratch / "hurt/checkpoints/step-000000006-1.damaged"), bytes);
}

TEST_F(Resume, AFullDiskLosesNothing) {
  succeed(train("whole", {"train.steps=12"}));
  succeed(train("full", {"train.steps=2", "train.keep_checkpoints=1"}));
  // The first limit stops a checkpoint, and the second a row.
  const size_t config_size = fs::file_size(scratch / "full/config.yaml");
  for (const size_t limit : {size_t{100'000}, config_size + 100}) {
    launcher = {"prlimit", fmt::format("--fsize={}", limit)};
    const Outcome outcome = pleat(train("full", {"train.steps=12", "train.keep_checkpoints=1"}));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("cannot write"));
    EXPECT_EQ(std::ranges::distance(fs::directory_iterator(scratch / "full/checkpoints")), 1);
  }
  launcher = {};
  succeed(train("full", {"train.steps=12"}));
  expect_same_run("full", "whole", 12);
}

TEST_F(Resume, TheBestCheckpointOutlivesTheNewest) {
  // A rate this high makes the scores wander.
  succeed(train("run", {"train.steps=8", "train.learning_rate=0.1", "train.validate_every=1",
                        "train.checkpoint_every=1", "train.keep_checkpoints=1",
                        "data.valid=" + scratch.write("short.txt", "1ejg_A").string()}));
  const nlohmann::json best =
      std::ranges::max(metrics("run"), {}, [](const auto& row) { return row["valid_lddt_ca"]; });
  ASSERT_LT(best["step"], 8);
  succeed({"eval", "--weights", best_checkpoint_path(scratch / "run"), "--data", demo_data,
           "--list", "short.txt", "--out", "scores"});
  EXPECT_NEAR(json("scores/summary.json")["mean"]["lddt_ca"], best["valid_lddt_ca"], 1e-4);
}

TEST_F(Resume, MinutesAddUpOverRestarts) {
  succeed(train("run", {"train.steps=3"}));
  const double minutes = metrics("run").back()["seconds"].get<double>() / 60;
  const Outcome outcome =
      pleat(train("run", {"train.steps=9", fmt::format("train.minutes={}", 0.99 * minutes)}));
  EXPECT_THAT(outcome.err, HasSubstr("complete at step 3"));
}

TEST_F(Resume, ALiveRunLocksItsFolderAndSavesOnEachSignal) {
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
    const std::string run = fmt::to_string(signal);
    const Arguments arguments =
        train(run, {"train.steps=100000", "train.checkpoint_every=3", "threads=1"});
    const int process = start(arguments);
    wait_for_checkpoint(run);
    if (signal == SIGTERM) {
      expect_refusal(arguments, {"another run is using"});
    }
    kill(process, signal);
    EXPECT_EQ(finish(process).status, 0);
    EXPECT_EQ(list_checkpoints(scratch / run).back(),
              checkpoint_path(scratch / run, metrics(run).back()["step"]));
  }
}

TEST_F(Resume, AChangedListOrStageIsRefused) {
  const std::string list = "data.train=" + scratch.write("ids.txt", "1ubi_A\n1ejg_A\n").string();
  succeed(train("run", {list}));
  expect_refusal(train("run", {list, "train.stages.new.first_step=2"}), {"train.stages.new"});
  scratch.write("ids.txt", "1ubi_A\n");
  expect_refusal(train("run", {list, "train.steps=3"}), {"other chains", "data.train"});
}

TEST_F(Resume, MetricsSurviveTheLossOfTheCheckpoints) {
  succeed(train("run"));
  const std::string rows = read_file(scratch / "run/metrics.jsonl");
  fs::remove_all(scratch / "run/checkpoints");
  succeed(train("run", {"train.steps=1"}));
  EXPECT_EQ(read_file(scratch / "run/metrics-1.jsonl"), rows);
}

TEST_F(Resume, ARunKilledAsItStartsLeavesItsFolderUsable) {
  scratch.write("run/metrics.jsonl", "");
  scratch.write("run/.pleat-7-0.partial", "seed:");
  succeed(train("run"));
  EXPECT_FALSE(fs::exists(scratch / "run/.pleat-7-0.partial"));
}

TEST_F(Resume, ARunOfFormatVersionOneGoesOn) {
  fs::copy(source_file("tests/weights/format_1"), scratch / "run", fs::copy_options::recursive);
  std::string config = read_file(scratch / "run/config.yaml");
  scratch.write("run/config.yaml", config.replace(config.find("/data/demo"), 10, demo_data));
  const NamedTensors before = checkpoint("run", 2);
  succeed({"train", "run/config.yaml", "train.steps=3", "--out", "run"});

  EXPECT_EQ(metrics("run").size(), 3);
  const NamedTensors after = checkpoint("run", 3);
  EXPECT_EQ(after.at("trainer/updates").item<float>(), 3);
  // Adam's second moments cannot shrink faster than beta2, so the stored ones were kept.
  const std::string moments = "trainer/second_moments/heads.distogram.bias";
  EXPECT_TRUE(after.at(moments).gt(0.998 * before.at(moments)).all().item<bool>());
}

/// Slurm's commands are stand-ins that do what its manual says they do.
TEST_F(Resume, TheSlurmExampleSavesAndRequeuesOnItsWarning) {
  const auto command = [&](const std::string& name, const std::string& body) {
    fs::permissions(scratch.write("bin/" + name, "#!/bin/sh\n" + body + "\n"),
                    fs::perms::owner_all);
  };
  command("srun", fmt::format(R"(echo $$ >task; shift 3; exec "{}" "$@")", PLEAT_PROGRAM));
  command("scancel", R"sh(kill -s "${1#--signal=}" "$(cat task)")sh");
  command("scontrol", R"(echo "$@" >control)");
  command("sbatch",
          fmt::format(R"(shift 2; PATH=$PWD/bin:$PATH SLURM_JOB_ID=7 exec bash "{}" "$@")",
                      source_file("examples/slurm/train.sbatch")));
  launcher = {scratch / "bin/sbatch"};
  const int job = start(train("run", {"train.steps=100000", "train.checkpoint_every=3"}));
  wait_for_checkpoint("run");
  kill(job, SIGUSR1);
  const Outcome outcome = finish(job);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("stopped at step"));
  EXPECT_EQ(read_file(scratch / "control"), "requeue 7\n");
}

using LongResume = Resume;

TEST_F(LongResume, ARunKilledFiftyTimesEndsAsAnUnbrokenOne) { survive_kills(50); }

}  // namespace
}  // namespace pleat::testing
