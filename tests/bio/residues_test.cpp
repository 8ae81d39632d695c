#include "bio/residues.h"

#include <numbers>

#include "bio/stereochemistry.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::ElementsAre;

const Residue& residue_of(char letter) { return residue(aligned_token(letter)); }

Vec3 transformed(const Frame& frame, const Vec3& point) {
  Vec3 moved = frame.translation;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      moved[row] += frame.rotation[row][column] * point[column];
    }
  }
  return moved;
}

/// An atom's place in the backbone's frame when every torsion is zero.
Vec3 build(const Residue& residue, const Atom& atom) {
  constexpr int kChi1 = kRigidGroups - kChiAngles;
  Vec3 position = transformed(residue.default_frames[atom.rigid_group], atom.position);
  for (int group = atom.rigid_group - 1; group >= kChi1; --group) {
    position = transformed(residue.default_frames[group], position);
  }
  return position;
}

TEST(Residues, HaveTheHeavyAtomsOfTheirFormulas) {
  std::vector<size_t> counts(kResidueTypes);
  for (Token type = 0; type < kResidueTypes; ++type) {
    counts[type] = residue(type).atoms.size();
  }
  EXPECT_THAT(counts,
              ElementsAre(5, 11, 8, 8, 6, 9, 9, 4, 10, 8, 8, 9, 8, 11, 7, 6, 7, 14, 12, 7, 0));
}

TEST(Residues, DefineChiAnglesAsIupacDoes) {
  const auto names = [](char letter) {
    std::string text;
    for (const auto& chi : residue_of(letter).chi_atoms) {
      text += fmt::format("{}-{}-{}-{} ", kAtomNames[chi[0]], kAtomNames[chi[1]],
                          kAtomNames[chi[2]], kAtomNames[chi[3]]);
    }
    return text;
  };
  EXPECT_EQ(names('A'), "");
  EXPECT_EQ(names('I'), "N-CA-CB-CG1 CA-CB-CG1-CD1 ");
  EXPECT_EQ(names('H'), "N-CA-CB-CG CA-CB-CG-ND1 ");
  EXPECT_EQ(names('R'), "N-CA-CB-CG CA-CB-CG-CD CB-CG-CD-NE CG-CD-NE-CZ ");
}

TEST(Residues, PairTheAtomsThatAHalfTurnExchanges) {
  std::string pairs;
  for (Token type = 0; type < kAminoAcids; ++type) {
    const std::vector<Atom>& atoms = residue(type).atoms;
    for (int slot = 0; slot < std::ssize(atoms); ++slot) {
      const Atom& twin = atoms[atoms[slot].equivalent];
      EXPECT_EQ(twin.equivalent, slot);
      if (atoms[slot].equivalent > slot) {
        pairs += fmt::format("{}:{}/{} ", kLetters[type], atoms[slot].name, twin.name);
      }
    }
  }
  EXPECT_EQ(pairs, "D:OD1/OD2 E:OE1/OE2 F:CD1/CD2 F:CE1/CE2 Y:CD1/CD2 Y:CE1/CE2 ");
}

// The two tables have separate sources, so each checks the other.
TEST(Residues, BuiltFromTheirFramesHaveEnghAndHubersGeometry) {
  for (Token type = 0; type < kAminoAcids; ++type) {
    if (type == kProline) {
      continue;  // Its ring closes only at its own torsions.
    }
    const DistanceBounds bounds = distance_bounds(type, /*overlap=*/4, /*deviations=*/3);
    const Residue& built = residue(type);
    for (size_t i = 0; i < built.atoms.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const float apart = distance(build(built, built.atoms[i]), build(built, built.atoms[j]));
        SCOPED_TRACE(built.name + " " + built.atoms[i].name + " " + built.atoms[j].name);
        EXPECT_GT(apart, bounds.lower[i][j]);
        EXPECT_LT(apart, bounds.upper[i][j]);
      }
    }
  }
}

TEST(Residues, RareLettersAreUnknownInASequenceButNearestInAnAlignment) {
  EXPECT_THAT(residue_types("AVBZUX-"), ElementsAre(0, 19, 20, 20, 20, 20, 20));
  std::string usual;
  for (const char letter : std::string_view("BZUJO-")) {
    usual += kLetters[aligned_token(letter)];
  }
  EXPECT_EQ(usual, "DECXX-");
}

TEST(DistanceBounds, FollowFromBondsAnglesAndRadii) {
  const DistanceBounds alanine = distance_bounds(0, 1.5, 12);  // N, CA, C, O, CB
  EXPECT_FLOAT_EQ(alanine.lower[0][1], 1.459 - 12 * 0.020);
  EXPECT_FLOAT_EQ(alanine.upper[1][0], 1.459 + 12 * 0.020);
  const double n_to_c = std::sqrt(1.459 * 1.459 + 1.525 * 1.525 -
                                  2 * 1.459 * 1.525 * std::cos(111 * std::numbers::pi / 180));
  EXPECT_NEAR((alanine.lower[0][2] + alanine.upper[0][2]) / 2, n_to_c, 1e-6);
  EXPECT_FLOAT_EQ(alanine.lower[0][3], 1.55 + 1.52 - 1.5);
  EXPECT_EQ(alanine.upper[0][0], 0);
  EXPECT_EQ(alanine.upper[0][5], 0);
}

}  // namespace
}  // namespace pleat::bio
