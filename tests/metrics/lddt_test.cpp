#include "metrics/lddt.h"

#include "base/text.h"
#include "tests/support/support.h"

namespace pleat::metrics {
namespace {

/// Alpha carbons on the x axis; NaN for an unresolved one.
bio::Chain on_a_line(const std::vector<float>& places) {
  bio::Chain chain;
  for (const float x : places) {
    bio::ResidueAtoms& atoms = chain.residues.emplace_back();
    atoms.present[bio::kCA] = !std::isnan(x);
    atoms.positions[bio::kCA][0] = std::isnan(x) ? 0 : x;
  }
  return chain;
}

TEST(Lddt, CountsThePreservedShareOfNearDistances) {
  // Of three near pairs, one is exact and two are 1.5 Å off, which passes two thresholds of four.
  EXPECT_DOUBLE_EQ(lddt_ca(on_a_line({0, 4, 9.5, 90}), on_a_line({0, 4, 8, 30})), 8.0 / 12);
}

TEST(Lddt, LosesWhatTheModelLacksAndIgnoresWhatTheNativeLacks) {
  const bio::Chain whole = on_a_line({0, 4, 8});
  const bio::Chain partial = on_a_line({NAN, 4, 8});
  EXPECT_DOUBLE_EQ(lddt_ca(partial, whole), 1.0 / 3);
  EXPECT_DOUBLE_EQ(lddt_ca(whole, partial), 1);
}

/// A file's chain with residue number n at position n.
bio::Chain by_number(const Path& file) {
  const bio::Chain chain = bio::read_structure(file).chains.at(0);
  bio::Chain spread{.residues = std::vector<bio::ResidueAtoms>(1000)};
  for (size_t i = 0; i < chain.residues.size(); ++i) {
    spread.residues.at(std::stoi(chain.numbers[i])) = chain.residues[i];
  }
  return spread;
}

TEST(SharedLddt, MatchesOpenStructure) {
  const Path folder = testing::shared_file("data/scores");
  const std::string table = read_text(folder / "expected.tsv");
  const std::vector<std::string_view> rows = lines(trim(table));
  ASSERT_EQ(rows.size(), 13);
  constexpr int kColumn = 10;
  ASSERT_EQ(split(rows[0], '\t')[kColumn], "lddt_ca");
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string_view> cells = split(row, '\t');
    EXPECT_NEAR(lddt_ca(by_number(folder / cells[1]), by_number(folder / cells[2])),
                std::stod(std::string(cells[kColumn])), 0.002)
        << cells[0];
  }
}

}  // namespace
}  // namespace pleat::metrics
