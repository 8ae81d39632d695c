#include "eval/job.h"

#include "eval/report.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using ::testing::ElementsAre;

/// Jobs whose targets score what their input is, and fail if that is negative.
class Jobs : public ::testing::Test {
 protected:
  Results run(const std::map<std::string, double>& inputs, const Provenance& provenance = {},
              const Path& folder = "out", int64_t threads = 1) {
    assessed = 0;
    EvaluationJob job{.title = folder, .provenance = provenance, .threads = threads};
    for (const auto& input : inputs) {
      const double value = input.second;
      const auto assess = [this, value] {
        ++assessed;
        if (value < 0) {
          fail("a bad file");
        }
        return TargetResult{.scores = {{"lddt_ca", value}}};
      };
      job.targets.push_back(
          {input.first, [value] { return std::bit_cast<uint64_t>(value); }, assess});
    }
    return run_job(job, scratch / folder);
  }

  Scratch scratch;
  std::atomic<int> assessed = 0;
};

TEST_F(Jobs, AssessAgainOnlyWhatIsNewOrChangedOrHasFailed) {
  run({{"same", 0.1}, {"changed", 0.2}, {"bad", -1}, {"dropped and bad", -1}, {"caf\xE9", 0.5}});
  const Results results =
      run({{"same", 0.1}, {"changed", 0.3}, {"bad", -1}, {"new", 0.7}, {"caf\xE9", 0.5}});
  EXPECT_EQ(assessed, 3);
  for (const Results& each : {results, read_results(scratch / "out")}) {
    const Summary summary = summarize(each);
    EXPECT_EQ(summary.count, 5);
    EXPECT_EQ(summary.failed, 1);
    EXPECT_DOUBLE_EQ(summary.means.at("lddt_ca").mean, 0.4);
  }
}

TEST_F(Jobs, EndAlikeWhereverTheJournalWasCut) {
  const std::map<std::string, double> inputs{{"a", 0.1}, {"b", -1}, {"c", 1.0 / 3}};
  const Results whole = run(inputs);
  const std::string journal = read_file(scratch / "out/results.jsonl");
  for (size_t size = journal.find('\n') + 1; size < journal.size(); size += 7) {
    const Path folder = scratch.write("out/results.jsonl", journal.substr(0, size)).parent_path();
    EXPECT_THROW(read_results(folder), InputError);
    run(inputs);
    const Results resumed = read_results(folder);
    ASSERT_EQ(summary_json(resumed, summarize(resumed)), summary_json(whole, summarize(whole)));
  }
}

TEST_F(Jobs, GoOnFromAnEarlierReleaseIfTheNewSettingsHaveTheirDefaults) {
  run({{"a", 0.1}}, {{"pleat", "0.2.0"}});
  run({{"a", 0.1}}, {{"pleat", "0.3.0"}, {"predict.recycle_tolerance", "0"}});
  EXPECT_EQ(assessed, 0);
  EXPECT_THAT([&] { run({{"a", 0.1}}, {{"predict.recycle_tolerance", "0.5"}}); },
              FailsWith("predict.recycle_tolerance '0', not '0.5'"));
}

TEST_F(Jobs, NeverMixInOrDropOtherResults) {
  run({{"a", 0.1}, {"b", 0.2}}, {{"seed", "1"}});
  const std::string journal = read_file(scratch / "out/results.jsonl");
  EXPECT_THAT([&] { run({{"a", 0.1}, {"b", 0.2}}, {{"seed", "2"}}); },
              FailsWith("seed '1', not '2'"));
  EXPECT_THAT([&] { run({{"a", 0.1}, {"b", 0.2}}); }, FailsWith("seed '1'"));
  EXPECT_THAT([&] { run({{"a", 0.1}}, {{"seed", "1"}}); }, FailsWith("'b'", "no target now"));
  EXPECT_EQ(read_file(scratch / "out/results.jsonl"), journal);

  for (const char* foreign : {"{\"mine\": 1}\n", "{\"mine\": 1}"}) {
    scratch.write("notes/results.jsonl", foreign);
    EXPECT_THAT([&] { run({{"a", 0.1}}, {}, "notes"); }, FailsWith("already exists"));
  }
}

TEST_F(Jobs, StartAnewWithOtherSettingsIfNothingWasScored) {
  run({{"a", -1}}, {{"match", "sequence"}});
  run({{"a", 0.1}}, {{"match", "number"}});
  const Results results = read_results(scratch / "out");
  EXPECT_EQ(results.provenance.at("match"), "number");
  EXPECT_EQ(results.targets.at(0).score("lddt_ca"), 0.1);
}

TEST_F(Jobs, LockTheirFolder) {
  const Journal live(scratch / "out", "", {}, {});
  EXPECT_THAT([&] { run({{"a", 0.1}}); }, FailsWith("another evaluation"));
}

TEST_F(Jobs, OnManyThreadsKeepTheOrderOfTheirTargets) {
  std::map<std::string, double> inputs;
  for (int index = 0; index < 200; ++index) {
    inputs[fmt::to_string(index)] = index / 200.0;
  }
  const std::string serial = targets_csv(run(inputs, {}, "one"));
  EXPECT_EQ(targets_csv(run(inputs, {}, "four", 4)), serial);
  EXPECT_EQ(assessed, 200);
  EXPECT_EQ(targets_csv(read_results(scratch / "four")), serial);
}

TEST_F(Jobs, AreComparedOverTheTargetsThatBothScoredAgainstOneNative) {
  const Results baseline =
      run({{"a", 0.1}, {"b", 0.8}, {"bad", -1}, {"gone", 1}, {"moved", 1}}, {}, "baseline");
  Results other = run({{"a", 0.2}, {"b", 0.9}, {"bad", 1}, {"moved", 0}});
  other.targets.back().native_digest = 1;
  const PairedComparison comparison = compare(baseline, other);
  EXPECT_THAT(comparison.unpaired, ElementsAre("bad", "gone", "moved"));
  const PairedComparison::Change& change = comparison.changes.at(0);
  EXPECT_DOUBLE_EQ(change.baseline_mean, 0.45);
  EXPECT_EQ(change.higher, 2);
  // Pairing leaves none of the wide spread between the targets.
  EXPECT_NEAR(change.difference.interval.value().first, 0.1, 1e-12);
  EXPECT_NEAR(change.difference.interval.value().second, 0.1, 1e-12);
  EXPECT_THAT([&] { compare(baseline, run({{"z", 1}}, {}, "z")); }, FailsWith("no target"));
}

}  // namespace
}  // namespace pleat::testing
