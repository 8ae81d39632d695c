#include "tests/bio/pdb_text.h"
#include "tests/cli/program.h"

namespace pleat::testing {
namespace {

constexpr std::string_view kFirst = "MET LYS VAL LEU TRP";
constexpr std::string_view kSecond = "GLY SER ASP";

TEST_F(Program, ScoreMatchesChainsAndResiduesBySequence) {
  // The chains touch end to end. The model has other names, other numbers, and a chain too few.
  scratch.write("native.pdb", trace(kFirst, 1, 0, 'A') + trace(kSecond, 1, 20, 'B') +
                                  trace("PHE HIS", 1, 90, 'C'));
  scratch.write("model.pdb", trace(kSecond, 31, 30, 'A') + trace(kFirst, 11, 10, 'X'));
  const Outcome outcome = pleat({"score", "model.pdb", "native.pdb", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, ::testing::HasSubstr("no chain for the native's C"));
  const auto result = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(result["chains"], nlohmann::json::parse(R"({"A": "X", "B": "A", "C": null})"));
  for (const char* name : {"tm_score", "gdt_ts", "gdt_ha", "coverage"}) {
    EXPECT_NEAR(result[name], 0.8, 1e-4) << name;
  }
  EXPECT_NEAR(result["rmsd"], 0, 1e-4);
  EXPECT_NEAR(result["dockq"], 1, 1e-4);
  EXPECT_EQ(result["interfaces"][0]["receptor"], "A");
}

TEST_F(Program, ScoreAndInspectListLigands) {
  const auto atom = [](std::string_view residue, int number, double x) {
    return AtomRecord{residue == "LIG" ? "C1" : "N1", residue, number, x, 'A', ' ', 1, "HETATM"}
        .line();
  };
  const std::string protein = trace(kFirst, 1, 0) + "TER\n";
  scratch.write("native.pdb", protein + atom("LIG", 101, 6) + atom("AMM", 102, 9));
  scratch.write("model.pdb", protein + atom("LIG", 7, 7.5));
  const Outcome outcome = pleat({"score", "model.pdb", "native.pdb", "--json"});
  EXPECT_THAT(outcome.err, ::testing::HasSubstr("no ligand for the native's AMM (A 102)"));
  const auto result = nlohmann::json::parse(outcome.out);
  EXPECT_NEAR(result["ligand_rmsd"], 1.5, 1e-4);
  EXPECT_EQ(result["ligand_coverage"], 0.5);
  EXPECT_EQ(result["ligands"][0]["residue"], "A 101");
  EXPECT_TRUE(result["ligands"][1]["ligand_rmsd"].is_null());
  EXPECT_EQ(
      nlohmann::json::parse(succeed({"inspect", "model.pdb", "--json"}))["ligands"],
      nlohmann::json::parse(R"([{"id": "B", "components": "LIG", "residue": "A 7", "atoms": 1}])"));
}

TEST_F(Program, InspectListsTheMoleculesAndLinksOfAJob) {
  scratch.write("job.json", R"({"name": "sugar", "modelSeeds": [3], "dialect": "alphafold3",
    "sequences": [{"protein": {"id": "A", "sequence": "GNT", "unpairedMsa": ""}},
                  {"ligand": {"id": "G", "ccdCodes": ["NAG"]}}],
    "bondedAtomPairs": [[["A", 2, "ND2"], ["G", 1, "C1"]]]})");
  EXPECT_EQ(nlohmann::json::parse(succeed({"inspect", "job.json", "--json"}))["jobs"][0],
            nlohmann::json::parse(R"({"name": "sugar", "seeds": [3], "molecules": [
              {"id": "A", "kind": "protein", "sequence": "GNT", "unpaired_depth": 1},
              {"id": "G", "kind": "ligand", "components": "NAG"}],
              "links": ["A ASN 2 ND2 - G NAG 1 C1"]})"));
}

TEST_F(Program, ScoreRefusesUnrelatedSequencesUnlessToldToMatchNumbers) {
  scratch.write("native.pdb", trace(kFirst, 1, 0));
  scratch.write("model.pdb", trace("GLY GLY GLY GLY GLY", 1, 0));
  expect_refusal({"score", "model.pdb", "native.pdb"},
                 {"model.pdb", "native.pdb", "unrelated", "--match number"});
  const auto result = nlohmann::json::parse(
      succeed({"score", "model.pdb", "native.pdb", "--match", "number", "--json"}));
  EXPECT_EQ(result["lddt_ca"], 1);
  EXPECT_EQ(result["lddt_all_atom"], 1);
  EXPECT_FALSE(result.contains("dockq"));
}

}  // namespace
}  // namespace pleat::testing
