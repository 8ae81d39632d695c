#include "metrics/violations.h"

#include "tests/metrics/chains.h"

namespace pleat::metrics {
namespace {

using namespace pleat::testing;
using bio::atom37_slot;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// The places of the residues that have one kind of violation.
std::vector<int> flagged(const bio::Chain& chain, bool ResidueViolations::* kind) {
  const std::vector<ResidueViolations> residues = find_violations({&chain, 1}).residues.at(0);
  std::vector<int> places;
  for (int i = 0; i < std::ssize(residues); ++i) {
    if (residues[i].*kind) {
      places.push_back(i);
    }
  }
  return places;
}

TEST(Violations, ACrystalStructureWithDisulfidesHasNone) {
  const bio::Chain crambin = demo_chain("1ejg_A");
  EXPECT_EQ(find_violations({&crambin, 1}).violating_residues(), 0);
}

TEST(Violations, APeptideBondMayStrayTwelveDeviations) {
  const bio::Chain chain = ubiquitin();
  const bio::Vec3 c = chain.residues[74].positions[bio::kC];
  const bio::Vec3 n = chain.residues[75].positions[bio::kN];
  const auto stretched_to = [&](float length) {
    const float more = length / bio::distance(c, n) - 1;
    const bio::Vec3 by{more * (n[0] - c[0]), more * (n[1] - c[1]), more * (n[2] - c[2])};
    return moved(chain, shift(by), 75);
  };
  // 1.329 Å + 12 * 0.014 Å = 1.497 Å
  EXPECT_THAT(flagged(stretched_to(1.49), &ResidueViolations::peptide_bond), IsEmpty());
  EXPECT_THAT(flagged(stretched_to(1.50), &ResidueViolations::peptide_bond), ElementsAre(74, 75));
  EXPECT_THAT(flagged(stretched_to(1.50), &ResidueViolations::peptide_angle), IsEmpty());
}

TEST(Violations, GapsAndAbsentAtomsAreNotFaults) {
  bio::Chain chain = without(ubiquitin(), 20, 25);
  chain.residues[40] = {};
  chain.residues[50].present[bio::kN] = false;
  chain.residues[50].positions[bio::kN] = {};
  EXPECT_EQ(find_violations({&chain, 1}).violating_residues(), 0);
}

TEST(Violations, AStrayAtomMarksItsOwnResidue) {
  bio::Chain chain = ubiquitin();
  chain.residues[5].positions[atom37_slot("NZ")][0] += 50;
  EXPECT_THAT(flagged(chain, &ResidueViolations::within_residue), ElementsAre(5));
}

TEST(Violations, AtomsOfDifferentChainsClashWhenTheyOverlapByOneAndAHalfAngstroms) {
  const auto clashes_at = [](float apart) {
    bio::Chain first{.sequence = "G", .residues = {{.present = 1 << bio::kCA}}};
    return find_violations(std::array{first, moved(first, shift({0, apart, 0}))}).clashes;
  };
  EXPECT_EQ(clashes_at(1.89), 1);  // Carbon's radius is 1.7 Å.
  EXPECT_EQ(clashes_at(1.91), 0);
}

}  // namespace
}  // namespace pleat::metrics
