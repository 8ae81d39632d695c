#include <regex>

#include "tests/cli/program.h"

namespace pleat::testing {
namespace {

TEST_F(Program, AStrayWordIsNamedWithWhatCouldStandThere) {
  expect_refusal({"trian"}, {"'trian'", "train, prepare", "see pleat --help"});
  expect_refusal({"rna"}, {"name a command: fold, ", "see pleat rna --help"});
  expect_refusal({"rna", "flod", "x.fasta"}, {"'flod'", "fold, "});
  expect_refusal({"train", "small", "--threads", "1"},
                 {"'--threads'", "key=value settings, --out;", "see pleat train --help"});
  expect_refusal({"rna", "export"}, {"--out is required; see pleat rna export --help"});
}

TEST_F(Program, InspectShowsTheChainsOfColabFoldsComplex) {
  scratch.write("dimer.a3m", "#3,2\t2,1\n>101\t102\nMKTGS\n");
  EXPECT_EQ(nlohmann::json::parse(succeed({"inspect", "dimer.a3m", "--json"}))["chains"],
            R"([{"length": 3, "copies": 2}, {"length": 2, "copies": 1}])"_json);
}

TEST_F(Program, BenchmarkedModelsHaveThePeersSizes) {
  for (const auto& [name, parameters] :
       {std::pair{"step-small", 1'910'490}, {"step-wide", 10'607'258}}) {
    const auto result = nlohmann::json::parse(
        succeed({"bench", name, "--residues", "8", "--repeats", "1", "--json"}));
    EXPECT_EQ(result["parameters"], parameters);
    EXPECT_GT(result["gflop"], 0);
  }
}

TEST_F(Program, TheBenchmarkedDiffusionModuleHasProtenixsSize) {
  constexpr int kUnsharedNorms = 4 * 16;  // Protenix has a pair norm for each atom block.
  for (const auto& [name, size] :
       {std::pair{"diffusion", "--samples=2"}, {"diffusion-sampling", "--steps=1"}}) {
    const auto result = nlohmann::json::parse(
        succeed({"bench", name, size, "--atoms=9", "--blocks=1", "--repeats=1", "--json"}));
    EXPECT_EQ(result["parameters"], 13'177'713 - kUnsharedNorms);
  }
}

TEST_F(Program, ABenchmarkRefusesAnOptionThatItsCaseDoesNotRead) {
  expect_refusal({"bench", "diffusion", "--residues=8"},
                 {"diffusion has no --residues", "--atoms"});
  expect_refusal({"bench", "template-block", "--width=8"}, {"has no --width"});
  expect_refusal({"bench", "predict", "--activation-gib=0"}, {"has no --activation-gib"});
}

/// Whether `actual` has everything that `expected` has.
bool covers(const nlohmann::json& actual, const nlohmann::json& expected) {
  if (expected.is_array()) {
    return std::ranges::equal(actual, expected, covers);
  }
  if (!expected.is_object()) {
    return actual == expected;
  }
  return std::ranges::all_of(expected.get<nlohmann::json::object_t>(), [&](const auto& item) {
    return actual.contains(item.first) && covers(actual[item.first], item.second);
  });
}

using SharedInputs = Program;

TEST_F(SharedInputs, InspectGivesTheExpectedResultOrError) {
  for (const auto& input :
       nlohmann::json::parse(read_file(shared_file("cases/inputs/expected.json")))) {
    const Outcome outcome = pleat(
        {"inspect", shared_file("cases/inputs") / input["file"].get<std::string>(), "--json"});
    if (input.contains("error")) {
      EXPECT_EQ(outcome.status, 2) << input["file"];
      EXPECT_TRUE(std::regex_search(outcome.err, std::regex(input["error"].get<std::string>())))
          << outcome.err;
    } else {
      EXPECT_TRUE(covers(nlohmann::json::parse(outcome.out), input["expect"])) << outcome.out;
    }
  }
}

}  // namespace
}  // namespace pleat::testing
