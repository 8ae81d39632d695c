#include "tests/cli/program.h"

namespace pleat::testing {
namespace {

using Json = nlohmann::json;

// The expected energies are ViennaRNA's, with Turner 1999.
TEST_F(Program, RnaFoldWritesWhatEnergyAndEvalRead) {
  scratch.write("in.fasta", ">hairpin\ngggaaaccc\n>open\nAAAT\n");
  const std::string folded = succeed({"rna", "fold", "in.fasta"});
  EXPECT_EQ(folded, ">hairpin\nGGGAAACCC\n((....)). (-3.90)\n>open\nAAAU\n.... (0.00)\n");
  scratch.write("out.dbn", succeed({"rna", "fold", "in.fasta", "--pairs", "0.1"}));
  EXPECT_EQ(succeed({"rna", "energy", "out.dbn"}), folded);
  EXPECT_EQ(Json::parse(succeed({"rna", "eval", "out.dbn", "--json"}))["f_measure"], 1);

  const Json record =
      Json::parse(succeed({"rna", "fold", "in.fasta", "--pairs", "0.5", "--json"}))["records"][0];
  EXPECT_EQ(record["name"], "hairpin");
  EXPECT_EQ(record["structure"], "((....)).");
  EXPECT_EQ(record["energy"], -3.9);
  EXPECT_LT(record["ensemble_energy"], -3.9);
  EXPECT_EQ(record["pairs"][0][1], 8);
}

TEST_F(Program, RnaExportGivesAFileThatActsAsItsSource) {
  scratch.write("duplex.dbn", ">duplex\nCCGG&CCGG\n((((&))))\n");
  succeed({"rna", "export", "--params", "learned", "--out", "a.par"});
  EXPECT_EQ(succeed({"rna", "energy", "duplex.dbn", "--params", "a.par"}),
            succeed({"rna", "energy", "duplex.dbn", "--params", "learned"}));
  EXPECT_THAT(succeed({"rna", "energy", "duplex.dbn"}), ::testing::HasSubstr("((((&)))) (-4.90)"));
  expect_refusal({"rna", "export", "--out", "a.par"}, {"a.par"});
  expect_refusal({"rna", "fold", "duplex.dbn"}, {"'duplex'", "two strands"});
  expect_refusal({"rna", "energy", "duplex.dbn", "--dangles", "1"}, {"--dangles"});
}

TEST_F(Program, EveryRnaPresetTrains) {
  // Turner 1999 leaves this hairpin open.
  std::string known = ">held split=validation\nGAUAAAAUCA\n(((...))).\n";
  for (int copy = 0; copy < 200; ++copy) {
    known += ">copy\nGAUAAAAUC\n(((...)))\n";
  }
  scratch.write("known.dbn", known);
  for (const std::string method : {"likelihood", "constraints", "both"}) {
    const Json result =
        Json::parse(succeed({"rna", "train", source_file("configs/rna_" + method + ".yaml"),
                             "threads=1", "data.structures=known.dbn", "--out", method, "--json"}));
    EXPECT_EQ(result["f_measure"], 1) << method;
    EXPECT_EQ(metrics(method).at(0)["f_measure"], 0) << method;
  }
}

}  // namespace
}  // namespace pleat::testing
