#include "bio/fold_input.h"

#include "tests/bio/pdb_text.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::ElementsAre;
using testing::FailsWith;

class FoldInputs : public ::testing::Test {
 protected:
  static std::string job(std::string_view sequences, std::string_view more = "") {
    return fmt::format(
        R"({{"name": "a job", "modelSeeds": [7, 8], "dialect": "alphafold3", "version": 4,
             "sequences": [{}]{}}})",
        sequences, more);
  }

  static std::string protein(std::string_view more = "") {
    return fmt::format(R"({{"protein": {{"id": "A", "sequence": "MKV"{}}}}})", more);
  }

  std::vector<FoldInput> read(const std::string& text) const {
    return read_fold_inputs(scratch.write("in.json", text));
  }

  auto reading(const std::string& text) const {
    return [this, text] { read(text); };
  }

  /// "id kind entity components" of each molecule.
  static std::vector<std::string> outline(const FoldInput& input) {
    std::vector<std::string> found;
    found.reserve(input.assembly.molecules.size());
    for (const Molecule& molecule : input.assembly.molecules) {
      found.push_back(fmt::format("{} {} {} {}", molecule.id, kind_name(molecule.kind),
                                  molecule.entity, molecule.components()));
    }
    return found;
  }

  testing::Scratch scratch;
};

TEST_F(FoldInputs, GiveMoleculesModificationsAndBonds) {
  const FoldInput input = read(job(R"(
      {"ligand": {"id": "G", "ccdCodes": ["NAG", "FUC"]}},
      {"protein": {"id": ["A", "B"], "sequence": "NSM", "description": "any",
                   "modifications": [{"ptmType": "SEP", "ptmPosition": 2},
                                     {"ptmType": "MSE", "ptmPosition": 3}]}},
      {"rna": {"id": "R", "sequence": "GU", "unpairedMsa": ""}},
      {"dna": {"id": "D", "sequence": "CT",
               "modifications": [{"modificationType": "5CM", "basePosition": 1}]}})",
                                   R"(, "userCCD": null,
      "bondedAtomPairs": [[["B", 1, "ND2"], ["G", 1, "C1"]], [["G", 1, "O6"], ["G", 2, "C1"]]])"))
      [0];
  EXPECT_EQ(input.name, "a job");
  EXPECT_THAT(input.seeds, ElementsAre(7, 8));
  EXPECT_THAT(outline(input),
              ElementsAre("G ligand 0 NAG-FUC", "A protein 1 ASN-SEP-MET",
                          "B protein 1 ASN-SEP-MET", "R rna 2 G-U", "D dna 3 5CM-DT"));
  EXPECT_THAT(input.assembly.links,
              ElementsAre(Link{{0, 0, "C1"}, {2, 0, "ND2"}}, Link{{0, 0, "O6"}, {0, 1, "C1"}}));
  EXPECT_EQ(input.homologs[0], nullptr);
  EXPECT_EQ(input.homologs[1], input.homologs[2]);
}

TEST_F(FoldInputs, TellAbsentAlignmentsFromEmptyOnes) {
  const auto homologs = [&](std::string_view keys) {
    return *read(job(protein(keys)))[0].homologs[0];
  };
  const Homologs absent = homologs(R"(, "unpairedMsa": null)");
  EXPECT_FALSE(absent.unpaired || absent.paired || absent.templates);
  const Homologs given =
      homologs(R"(, "unpairedMsa": ">q\nMKV\n>h\nM-aV\n", "pairedMsa": "", "templates": [])");
  EXPECT_EQ(given.unpaired.value().depth(), 2);
  EXPECT_EQ(given.paired.value().depth(), 1);
  EXPECT_TRUE(given.templates.value().empty());
  scratch.write("msas/a.a3m", ">q\nMKV\n>h\nMRV\n>i\nMKI\n");
  EXPECT_EQ(homologs(R"(, "pairedMsaPath": "msas/a.a3m")").paired.value().depth(), 3);
}

TEST_F(FoldInputs, LayTemplatesByTheirIndices) {
  scratch.write("t.pdb", testing::trace("GLY ALA TRP", 1, 0));
  const auto with = [](std::string_view indices) {
    return job(protein(fmt::format(
        R"(, "templates": [{{"mmcifPath": "t.pdb", "queryIndices": [0, 2], "templateIndices": {}}}])",
        indices)));
  };
  const Template laid = read(with("[1, 2]"))[0].homologs[0]->templates.value().at(0);
  EXPECT_THAT(laid.types, ElementsAre(kLetters.find('A'), kGap, kLetters.find('W')));
  EXPECT_FLOAT_EQ(laid.residues[2].positions[kCA][0], 7.6F);
  EXPECT_THAT(reading(with("[1, 3]")),
              FailsWith("protein.templates[0]", "templateIndices", "0 to 2"));
}

TEST_F(FoldInputs, TakeTheServersListOfJobs) {
  const std::vector<FoldInput> inputs = read(R"([
      {"name": "one", "modelSeeds": ["4273"], "sequences": [
          {"proteinChain": {"sequence": "GS", "count": 1, "useStructureTemplate": false}},
          {"ligand": {"ligand": "CCD_ATP", "count": 2}}]},
      {"name": "two", "modelSeeds": [], "dialect": "alphafoldserver", "version": 1,
       "sequences": [{"ion": {"ion": "MG", "count": 28}}]}])");
  EXPECT_THAT(outline(inputs[0]),
              ElementsAre("A protein 0 GLY-SER", "B ligand 1 ATP", "C ligand 1 ATP"));
  EXPECT_THAT(inputs[0].seeds, ElementsAre(4273));
  EXPECT_TRUE(inputs[0].homologs[0]->templates);
  EXPECT_EQ(outline(inputs[1]).back(), "BA ligand 0 MG");
}

TEST_F(FoldInputs, RefuseByNameAndPlace) {
  const auto bond = [](std::string_view ends) {
    return job(protein(), fmt::format(R"(, "bondedAtomPairs": [[{}]])", ends));
  };
  const std::vector<std::array<std::string, 3>> cases{
      {job(R"({"ligand": {"id": "L", "smiles": "CCO"}})"), "sequences[0].ligand.smiles",
       "ccdCodes"},
      {job(protein(), R"(, "userCCD": "data_X")"), "userCCD", "not supported"},
      {job(R"({"rna": {"id": "R", "sequence": "A", "unpairedMsa": ">q\nA"}})"), "rna.unpairedMsa",
       "RNA"},
      {job(R"({"rna": {"id": "R", "sequence": "AT"}})"), "rna.sequence", "'T' at position 2"},
      {job(protein(R"(, "msa\n": 1)")), "sequences[0].protein", "unknown key \"msa"},
      {job(protein() + "," + protein()), "sequences[1].protein.id", "two molecules"},
      {job(protein(R"(, "unpairedMsa": ">q\nMRV")")), "unpairedMsa", "position 2"},
      {job(protein(R"(, "unpairedMsaPath": "no.a3m")")), "unpairedMsaPath", "no.a3m"},
      {job(protein(R"(, "modifications": [{"ptmType": "SEP", "ptmPosition": 0}])")), "ptmPosition",
       "1 to 3"},
      {bond(R"(["A", 1, "SD"], ["Z", 1, "C1"])"), "bondedAtomPairs[0][1][0]", "id Z"},
      {bond(R"(["A", 1, "SD"], ["A", 2, "NZ"])"), "bondedAtomPairs[0]", "not supported"},
      {job(""), "sequences", "at least 1"},
      {R"({"name": "x"})", "dialect", "missing"},
      {job(protein() + ","), "not valid JSON", "line 2"},
      {std::string(100'000, '[') + std::string(100'000, ']'), "[0]", "an object"},
      {R"([{"name": "", "modelSeeds": [], "sequences": [
           {"dnaSequence": {"sequence": "ACGT", "count": 99999}}]}])",
       "dnaSequence", "limit is 100000"}};
  for (const auto& [text, place, cause] : cases) {
    EXPECT_THAT(reading(text), FailsWith("in.json: ", place, cause));
  }
}

}  // namespace
}  // namespace pleat::bio
