#include <regex>

#include "tests/cli/program.h"

namespace pleat::testing {
namespace {

TEST_F(Program, EveryCommandsHelpHasAnExample) {
  for (const std::string name : {"train", "prepare", "eval", "predict", "score", "relax", "export",
                                 "inspect", "rna", "bench", "doctor"}) {
    EXPECT_THAT(succeed({name, "--help"}), ::testing::HasSubstr("Example: pleat " + name));
  }
  for (const std::string name : {"fold", "energy", "eval", "train", "export"}) {
    EXPECT_THAT(succeed({"rna", name, "--help"}),
                ::testing::HasSubstr("Example: pleat rna " + name));
  }
  expect_refusal({"trian"}, {"trian"});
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
  for (const std::string name : {"diffusion", "diffusion-sampling"}) {
    const auto result =
        nlohmann::json::parse(succeed({"bench", name, "--atoms", "9", "--blocks", "1", "--samples",
                                       "2", "--steps", "1", "--repeats", "1", "--json"}));
    EXPECT_EQ(result["parameters"], 13'177'713 - kUnsharedNorms);
  }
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
