#include "tests/cli/program.h"

namespace pleat::testing {
namespace {

using ::testing::HasSubstr;

class ComplexTraining : public Program {
 protected:
  static Arguments train_on(const Path& data, const Arguments& overrides) {
    Arguments arguments{"train",    "complex", "--out", "run", "data.root=" + data.string(),
                        "threads=1"};
    arguments.insert(arguments.end(), overrides.begin(), overrides.end());
    return arguments;
  }

  /// The DockQ of an entry after the preset has trained on it alone.
  double fit(const std::string& entry) const {
    const Path data = shared_file("data/complexes");
    const std::string list = scratch.write("one.txt", entry + "\n");
    succeed(train_on(data, {"data.train=" + list}));
    succeed({"eval", "--weights", "run", "--data", data, "--list", list, "--out", "scores",
             "threads=1"});
    return json("scores/summary.json")["mean"]["dockq"];
  }
};

TEST_F(ComplexTraining, RefusesCudaGraphs) {
  expect_refusal(train_on(demo_data, {"train.cuda_graphs=true"}),
                 {"cuda_graphs", "model.multimer"});
}

using SharedComplexTraining = ComplexTraining;

TEST_F(SharedComplexTraining, TakesAllEntriesAndValidatesAsEvalScores) {
  const Path data = shared_file("data/complexes");
  const auto prepared = nlohmann::json::parse(succeed({"prepare", data, "--multimer", "--json"}));
  EXPECT_EQ(prepared["entries"], 9);
  EXPECT_EQ(prepared["unaligned"], 4);

  const std::string list = scratch.write("two.txt", "2q2k\n3o5r\n");
  const Outcome outcome = pleat(train_on(data, {"data.valid=" + list, "train.steps=7"}));
  EXPECT_THAT(outcome.err, HasSubstr("7 training entries"));
  const nlohmann::json last = metrics("run").at(6);
  EXPECT_TRUE(last.contains("interface_fape"));

  succeed(
      {"eval", "--weights", "run", "--data", data, "--list", list, "--out", "scores", "threads=1"});
  const nlohmann::json summary = json("scores/summary.json");
  EXPECT_EQ(summary["scored"], 2);
  EXPECT_EQ(summary["counts"]["dockq"], 1);
  EXPECT_NEAR(summary["mean"]["dockq"], last["valid_dockq"], 1e-4);
  EXPECT_NEAR(summary["mean"]["lddt_ca"], last["valid_lddt_ca"], 1e-4);
}

using LongSharedComplexTraining = ComplexTraining;

TEST_F(LongSharedComplexTraining, FitsAHeterodimer) { EXPECT_GT(fit("5zng"), 0.8); }

TEST_F(LongSharedComplexTraining, FitsAHomodimer) { EXPECT_GT(fit("1k6p"), 0.8); }

}  // namespace
}  // namespace pleat::testing
