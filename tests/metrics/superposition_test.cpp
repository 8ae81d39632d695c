#include "metrics/superposition.h"

#include "metrics/tm_score.h"
#include "tests/metrics/chains.h"

namespace pleat::metrics {
namespace {

using namespace pleat::testing;
using Points = std::vector<bio::Vec3>;

TEST(Superposition, UndoesAnyTurnAndShift) {
  const bio::Chain native = ubiquitin();
  for (const double degrees : {0, 40, 180}) {
    const Points model = alpha_carbons(moved(moved(native, turn(degrees)), shift({900, -5, 70})));
    const Moments moments(model, alpha_carbons(native));
    EXPECT_NEAR(moments.least_rmsd(), 0, 1e-4);
    EXPECT_LT(bio::distance(moments.superposition()(model[9]), alpha_carbons(native)[9]), 1e-4);
  }
}

TEST(Superposition, NeverReflectsHoweverSymmetricTheShape) {
  const auto octahedron = [](bio::Vec3 radii, double degrees) {
    Points points(6);
    for (size_t i = 0; i < points.size(); ++i) {
      points[i][i / 2] = i % 2 == 0 ? radii[i / 2] : -radii[i / 2];
      const auto [x, y, z] = turn(degrees)(points[i]);
      points[i] = turn(2 * degrees)({y, z, x});
    }
    return points;
  };
  for (const auto& [x, y, z] : Points{{3, 2, 1}, {2, 2, 2}, {2, 2, 1}, {2, 1, 1}, {2, 2, 0}}) {
    for (int degrees = 0; degrees < 360; degrees += 15) {
      const Points native = octahedron({x, y, z}, 0);
      EXPECT_NEAR(Moments(octahedron({x, y, z}, degrees), native).least_rmsd(), 0, 1e-6);
      // The best that a turn can do for a mirror image leaves the two innermost points exchanged.
      EXPECT_NEAR(Moments(octahedron({-x, y, z}, degrees), native).least_rmsd(),
                  2 * z / std::sqrt(3), 1e-6);
    }
  }
}

TEST(Superposition, CopesWithPointsOnALineOrInOnePlace) {
  const Points native{{-2, 0, 0}, {2, 0, 0}};
  EXPECT_NEAR(Moments(Points{{1, 1, 1}, {3, 5, 5}}, native).least_rmsd(), 1, 1e-9);
  EXPECT_NEAR(Moments(Points{{7, 7, 7}, {7, 7, 7}}, native).least_rmsd(), 2, 1e-9);
}

TEST(TmScore, CountsTheLargerPartOfAChainTornInTwo) {
  const bio::Chain native = ubiquitin();
  const bio::Chain model = moved(moved(native, shift({1000, 0, 0}), 57), turn(70));
  const TmScores scores = tm_scores(alpha_carbons(model), alpha_carbons(native), 76);
  EXPECT_NEAR(scores.tm_score, 0.75, 1e-4);
  EXPECT_DOUBLE_EQ(scores.gdt_ts, 0.75);
  EXPECT_DOUBLE_EQ(scores.gdt_ha, 0.75);
}

TEST(TmScore, FollowsItsFormulaWhenEveryResidueIsEquallyFarOff) {
  // A ring 1.5 Å too wide, as part of a chain of 140 residues: d0 = 1.24 * 5 - 1.8.
  Points model;
  Points native;
  for (int i = 0; i < 70; ++i) {
    model.push_back(turn(i * 360.0 / 70)({21.5, 0, 0}));
    native.push_back(turn(i * 360.0 / 70)({20, 0, 0}));
  }
  EXPECT_NEAR(tm_scores(model, native, 140).tm_score, 0.5 / (1 + std::pow(1.5 / 4.4, 2)), 1e-4);
}

TEST(TmScore, ScoresASingleResidue) {
  EXPECT_DOUBLE_EQ(tm_scores(Points{{1, 2, 3}}, Points{{9, 9, 9}}, 2).tm_score, 0.5);
}

}  // namespace
}  // namespace pleat::metrics
