#include "metrics/score.h"

#include <future>
#include <map>

#include "base/text.h"
#include "tests/metrics/chains.h"

namespace pleat::metrics {
namespace {

using namespace pleat::testing;
using bio::atom37_slot;

Scores scores_of(const bio::Chain& model, const bio::Chain& native,
                 Match match = Match::kSequence) {
  return score({{model}}, {{native}}, match).scores;
}

void expect_same(const Scores& actual, const Scores& expected) {
  for (const auto& [name, member] : Scores::kColumns) {
    EXPECT_NEAR((actual.*member).value_or(-1), (expected.*member).value_or(-1), 1e-4) << name;
  }
}

class Score : public ::testing::Test {
 protected:
  Random random{Seed(3)};
  const bio::Chain native = ubiquitin();
  const bio::Chain noisy = moved(native, noise(0.4, random));
  const Scores perfect{1, 1, 1, 0, 1, 1, std::nullopt, std::nullopt, 1, 1, 0, 0, 1};
};

TEST_F(Score, AMovedCopyIsPerfect) {
  expect_same(scores_of(moved(moved(native, turn(130)), shift({5, 60, -7})), native), perfect);
}

TEST_F(Score, NamesOfSymmetricAtomsDoNotMatter) {
  bio::Chain model = native;
  const auto exchange = [&](std::string_view letters, const char* first, const char* second) {
    for (size_t i = 0; i < model.sequence.size(); ++i) {
      if (letters.contains(model.sequence[i])) {
        auto& positions = model.residues[i].positions;
        std::swap(positions[atom37_slot(first)], positions[atom37_slot(second)]);
      }
    }
  };
  exchange("D", "OD1", "OD2");
  exchange("E", "OE1", "OE2");
  exchange("FY", "CD1", "CD2");
  exchange("FY", "CE1", "CE2");
  expect_same(scores_of(model, native), perfect);

  // Valine's methyl groups are a third of a turn apart, so the new names are another rotamer.
  exchange("V", "CG1", "CG2");
  EXPECT_EQ(scores_of(model, native).lddt_all_atom, 1);
  EXPECT_EQ(scores_of(model, native).chi1_accuracy, (68.0 - 4) / 68);  // Not 6 Gly and 2 Ala
  exchange("Q", "OE1", "NE2");
  EXPECT_LT(scores_of(model, native).lddt_all_atom, 0.995);
}

TEST_F(Score, RenumberingAndRenamingChangeNothing) {
  const bio::Chain model = without(without(noisy, 30, 37), 0, 3);
  const bio::Chain gapped = without(without(native, 72, 76), 50, 53);
  bio::Chain renumbered = named(model, "Z");
  for (size_t i = 0; i < model.numbers.size(); ++i) {
    renumbered.numbers[i] = std::to_string(101 + i);
    renumbered.residue_index[i] = static_cast<int32_t>(i + (i >= 27 ? 1 : 0));
  }
  expect_same(scores_of(renumbered, gapped), scores_of(model, gapped, Match::kNumber));
  EXPECT_THAT([&] { scores_of(renumbered, gapped, Match::kNumber); },
              FailsWith("share a residue number"));
}

TEST_F(Score, LosesWhatTheModelLacksAndIgnoresWhatTheNativeLacks) {
  const bio::Chain part = without(without(native, 66, 76), 0, 9);
  const Scores scores = scores_of(part, native);
  EXPECT_EQ(scores.coverage, 0.75);
  EXPECT_EQ(scores.gdt_ts, 0.75);
  EXPECT_NEAR(scores.tm_score.value(), 0.75, 1e-6);
  EXPECT_NEAR(scores.rmsd.value(), 0, 1e-4);
  EXPECT_LT(scores.lddt_all_atom, 0.75);
  expect_same(scores_of(native, part), perfect);
}

TEST_F(Score, AMutantLosesOnlyTheAtomsItLacks) {
  bio::Chain mutant = native;
  mutant.sequence[43] = 'A';
  mutant.residues[43].present &= (1 << (bio::kO + 1)) - 1;
  Scores scores = scores_of(mutant, native);
  // Three atoms of 602, with an average share of the distances each, would cost 1%.
  EXPECT_NEAR(scores.lddt_all_atom.value(), 0.99, 0.003);
  scores.lddt_all_atom = 1;
  expect_same(scores, perfect);
}

TEST_F(Score, ResidueLddtIsLaidOutOnTheModel) {
  bio::Chain model = without(native, 0, 4);
  model.residues[20].positions[bio::kCA][0] += 100;
  const auto by_residue =
      score({{model}}, {{without(without(native, 70, 76), 0, 4)}}).residue_lddt_ca;
  ASSERT_THAT(by_residue, ::testing::ElementsAre(::testing::SizeIs(72)));
  EXPECT_EQ(by_residue[0][20], 0);
  EXPECT_THAT(by_residue[0][21].value(), ::testing::AllOf(::testing::Gt(0.9), ::testing::Lt(1)));
  EXPECT_EQ(by_residue[0][66], std::nullopt);
}

TEST_F(Score, ATornBondIsAViolationThoughTheFileReadsAsIfItHadAGap) {
  bio::Chain torn = moved(native, shift({100, 0, 0}), 40);
  for (int32_t& index : std::span(torn.residue_index).subspan(40)) {
    ++index;
  }
  EXPECT_EQ(scores_of(torn, native).violation_rate, 2.0 / 76);
  EXPECT_EQ(scores_of(torn, without(native, 35, 76)).violation_rate, 2.0 / 76);
  const bio::Chain spare = named(moved(torn, shift({0, 100, 0})), "B");
  EXPECT_EQ(score({{native, spare}}, {{native}}).violations.violating_residues(), 2);
}

TEST_F(Score, AMissingLoopIsNoViolationIfTheNativeOrTheNumbersShowIt) {
  bio::Chain model = without(native, 40, 45);
  EXPECT_EQ(scores_of(model, without(native, 35, 76)).violation_rate, 0);
  model.numbers.assign(native.numbers.begin(), native.numbers.end() - 5);
  EXPECT_EQ(scores_of(model, native).violation_rate, 0);
}

TEST_F(Score, AModelCollapsedToAPointGetsPoorScores) {
  const Scores scores = scores_of(moved(native, [](bio::Vec3) { return bio::Vec3{}; }), native);
  EXPECT_LT(scores.lddt_ca, 0.05);
  EXPECT_LT(scores.tm_score, 0.15);
  EXPECT_NEAR(scores.rmsd.value(), 11.5, 0.2);  // Ubiquitin's radius of gyration
  EXPECT_EQ(scores.clash_rate, 1);
}

TEST_F(Score, UnrelatedSequencesAreRefusedUnlessMatchedByNumber) {
  for (const char* other : {"1a7g_E", "1a8o_A", "1ejg_A", "1lcd_A", "1lfm_A", "2sdf_A"}) {
    EXPECT_THAT([&] { scores_of(demo_chain(other), native); },
                FailsWith("unrelated", "MQIFVKTLTG", "--match number"));
  }
  bio::Chain redesigned = native;
  std::ranges::reverse(redesigned.sequence);
  EXPECT_EQ(scores_of(redesigned, native, Match::kNumber).lddt_ca, 1);
}

TEST_F(Score, MatchesCloseHomologs) {
  // Cytochrome c of tuna and of yeast.
  EXPECT_GT(scores_of(demo_chain("1lfm_A"), demo_chain("1crj_A")).tm_score, 0.9);
}

TEST_F(Score, StructuresWithoutUsableCoordinatesAreRefused) {
  EXPECT_THAT([&] { score({}, {{native}}); }, FailsWith("the model has no protein chain"));
  EXPECT_THAT([&] { scores_of(moved(native, shift({NAN, 0, 0}), 75), native); },
              FailsWith("chain A of the model", "not a finite number"));
  bio::Chain start = native;
  bio::Chain end = native;
  std::fill_n(start.residues.begin() + 38, 38, bio::ResidueAtoms());
  std::fill_n(end.residues.begin(), 38, bio::ResidueAtoms());
  EXPECT_THAT([&] { scores_of(start, end); }, FailsWith("no residue has an alpha carbon in both"));
}

TEST_F(Score, ThreadsGetTheSameScores) {
  const auto work = [&] { return scores_of(noisy, native); };
  std::array others{std::async(std::launch::async, work), std::async(std::launch::async, work)};
  const Scores expected = work();
  for (std::future<Scores>& other : others) {
    expect_same(other.get(), expected);
  }
}

TEST(SharedScore, MatchesTmScoreAndOpenStructure) {
  const Path folder = shared_file("data/scores");
  const std::string table = read_text(folder / "expected.tsv");
  const std::vector<std::string_view> rows = lines(trim(table));
  ASSERT_EQ(rows.size(), 13);
  const std::vector<std::string_view> header = split(rows[0], '\t');
  const std::map<std::string_view, double> tolerances{{"lddt_ca", 0.002},  {"lddt_all_atom", 0.002},
                                                      {"tm_score", 0.003}, {"rmsd", 0.002},
                                                      {"gdt_ts", 0.01},    {"gdt_ha", 0.01}};
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string_view> cells = split(row, '\t');
    for (const Match match : {Match::kSequence, Match::kNumber}) {
      const Scores scores = score_files(folder / cells[1], folder / cells[2], match).scores;
      for (const auto& [name, member] : std::span(Scores::kColumns).first(tolerances.size())) {
        const std::string_view cell = cells.at(std::ranges::find(header, name) - header.begin());
        EXPECT_NEAR((scores.*member).value(), parse_number<double>(cell).value(),
                    tolerances.at(name))
            << cells[0] << " " << name;
      }
    }
  }
}

}  // namespace
}  // namespace pleat::metrics
