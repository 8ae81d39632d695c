#include "eval/targets.h"

#include "bio/assembly_writer.h"
#include "eval/report.h"
#include "tests/metrics/chains.h"
#include "tests/support/molecules.h"

namespace pleat::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Predictions : public ::testing::Test {
 protected:
  PredictionFolder folder_with(const std::vector<Path>& files, const std::set<std::string>& targets,
                               const std::string& pattern = "") const {
    for (const Path& file : files) {
      scratch.write("models" / file, "unread");
    }
    PredictionFolder folder(scratch / "models", pattern);
    folder.expect(targets);
    return folder;
  }

  Scratch scratch;
};

TEST_F(Predictions, OfAlphaFoldAreItsBestModelAsMmcif) {
  const PredictionFolder folder =
      folder_with({"a/ranked_0.pdb", "a/ranked_0.cif", "a/ranked_1.cif"}, {"a"});
  EXPECT_EQ(folder.find("a").structure.filename(), "ranked_0.cif");
}

TEST_F(Predictions, InAnotherLetterCaseAreNotThoseOfAnotherChain) {
  const PredictionFolder folder =
      folder_with({"4V6X_A.cif", "1ABC_B.cif"}, {"4v6x_A", "4v6x_a", "1abc_b"});
  EXPECT_EQ(folder.find("4v6x_A").structure.filename(), "4V6X_A.cif");
  EXPECT_EQ(folder.find("1abc_b").structure.filename(), "1ABC_B.cif");
  EXPECT_THAT([&] { folder.find("4v6x_a"); }, FailsWith("no prediction"));
}

TEST_F(Predictions, InAFolderThatTwoNamesMakeBelongToNeither) {
  const PredictionFolder folder =
      folder_with({"T_1/model.cif", "T_2/model.cif"}, {"T|1", "T:1", "T|2"});
  EXPECT_THAT([&] { folder.find("T:1"); }, FailsWith("'T:1'", "'T|1'"));
  EXPECT_EQ(folder.find("T|2").structure, scratch / "models/T_2/model.cif");
}

TEST_F(Predictions, ThatAPatternFindsBelongToTheLongestNameThatFits) {
  const PredictionFolder folder =
      folder_with({"T10_x.pdb", "T2_x.pdb", "T20_x.pdb"}, {"T1", "T10", "T2", "T20"}, "{}*");
  EXPECT_THAT([&] { folder.find("T1"); }, FailsWith("no such structure file"));
  EXPECT_EQ(folder.find("T2").structure.filename(), "T2_x.pdb");
}

TEST_F(Predictions, AreListedAsLsAndFindWriteTheirNatives) {
  PredictionFolder folder = folder_with({"a.pdb", "b c.cif.gz", "d.pdb", "unlisted.pdb"}, {});
  const Path list = scratch.write("ids", "A.pdb\r\nb c.cif.gz\n\nmodels/d.pdb\na\n");
  std::vector<std::string> names;
  for (const JobTarget& target :
       targets_for_files(folder, scratch / "models", list, metrics::Match::kSequence)) {
    names.push_back(target.name);
  }
  EXPECT_THAT(names, ElementsAre("a", "b c", "d"));
}

TEST_F(Predictions, WithLigandsGetTheirScoresAndNoPtm) {
  bio::Assembly assembly = crambin_with_acetates();
  assembly.molecules.pop_back();
  std::filesystem::create_directories(scratch / "natives");
  bio::write_assembly(assembly, scratch / "natives/a.cif", "a");
  for (bio::NamedAtom& atom : assembly.molecules.back().residues[0].atoms) {
    atom.position[2] += 3;
  }
  scratch.write("models/a.json", R"({"ptm": 0.5})");
  bio::write_assembly(assembly, scratch / "models/a.cif", "a");
  PredictionFolder folder(scratch / "models", "");
  const TargetResult result =
      targets_for_files(folder, scratch / "natives", "", metrics::Match::kSequence).at(0).assess();
  EXPECT_NEAR(result.score("ligand_rmsd").value(), 3, 1e-2);
  EXPECT_LT(result.score("lddt_assembly").value(), 1);
  EXPECT_EQ(result.score("lddt_all_atom"), 1);
  EXPECT_EQ(result.score("ptm"), std::nullopt);
}

TEST_F(Predictions, ThatLeaveOutLigandsSayHowManyAndLoseTheirDistances) {
  bio::Assembly assembly = crambin_with_acetates();
  const auto ligands = static_cast<double>(assembly.molecules.size() - 1);
  std::filesystem::create_directories(scratch / "natives");
  std::filesystem::create_directories(scratch / "models");
  bio::write_assembly(assembly, scratch / "natives/a.cif", "a");
  for (const int kept : {1, 0}) {
    assembly.molecules.resize(1 + kept);
    bio::write_assembly(assembly, scratch / "models/a.cif", "a");
    PredictionFolder folder(scratch / "models", "");
    const TargetResult result =
        targets_for_files(folder, scratch / "natives", "", metrics::Match::kSequence)
            .at(0)
            .assess();
    EXPECT_EQ(result.score("ligand_coverage"), kept / ligands);
    EXPECT_LT(result.score("lddt_assembly").value(), 1);
  }
}

class Assessment : public ::testing::Test {
 protected:
  static TargetResult of(const bio::Structure& model, const bio::Structure& native) {
    return assess({model, 0.9}, native, metrics::Match::kSequence);
  }

  const bio::Chain first = ubiquitin();
  const bio::Chain second = named(moved(demo_chain("1ejg_A"), shift({200, 0, 0})), "B");
};

TEST_F(Assessment, CountsAChainThatWasLeftOut) {
  const TargetResult result = of({{first}}, {{first, second}});
  EXPECT_EQ(result.length, 76 + 46);
  EXPECT_EQ(result.score("gdt_ts"), 76.0 / (76 + 46));
}

TEST_F(Assessment, KeepsPtmOnlyIfItIsOfTheChainsThatWereScored) {
  EXPECT_EQ(of({{first, second}}, {{first, second}}).score("ptm"), 0.9);
  EXPECT_EQ(of({{first, second}}, {{first}}).score("ptm"), std::nullopt);
  EXPECT_EQ(of({{first}}, {{first, second}}).score("ptm"), std::nullopt);
}

TEST_F(Assessment, PlotsPlddtOverTheResiduesThatWereScored) {
  const auto plot = [&](float unscored) {
    bio::Chain model = first;
    model.b_factors.assign(76, unscored);
    std::fill_n(model.b_factors.begin(), 50, 80);
    const Results results{.targets = {of({{model}}, {{without(first, 50, 76)}})}};
    const std::string html = report_html(results, summarize(results));
    const size_t start = html.find("Below the dashed line");
    return html.substr(start, html.find("Click a column") - start);
  };
  EXPECT_THAT(plot(10), HasSubstr("pLDDT by target"));
  EXPECT_EQ(plot(10), plot(80));
}

}  // namespace
}  // namespace pleat::testing
