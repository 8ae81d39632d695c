#include "predict/distogram_folding.h"

#include "metrics/score.h"
#include "predict/confidence.h"
#include "predict/distance_potential.h"
#include "predict/lbfgs.h"
#include "predict/torsion_chain.h"
#include "tests/torch_support/tensors.h"

namespace pleat::testing {
namespace {

/// All of each pair's weight in the bin of its distance, and none known for absent atoms.
DistanceLogits true_distogram(const Atoms& beta) {
  const DistanceBins bins = HeadsConfig().distogram;
  const Tensor edges = bins.class_edges(torch::kCPU);
  const Tensor classes = torch::bucketize(squared_distances(beta.positions).sqrt(), edges);
  const Tensor known = beta.mask.outer(beta.mask).unsqueeze(-1);
  return {(one_hot(classes, bins.count, torch::kFloat32) * known + (1 - known)).log(), edges};
}

double tm_score_from_true_distogram(const Path& file) {
  const bio::Chain native = bio::read_structure(file).chains.at(0);
  const Batch batch = make_batch(
      {.alignment = bio::single_sequence(native.sequence), .structure = native}, {}, {.passes = 0});
  const Residues& residues = batch.residues;
  const FoldedBackbone folded =
      fold_distogram(true_distogram(batch.labels.value().beta_carbons), residues, Seed());
  const Tensor torsions = folded.psi.unsqueeze(1).expand({-1, bio::kTorsions, -1});
  bio::Chain model = native;
  model.residues = to_residues(
      to_atom37(residues.type,
                build_atoms(residues.type, build_groups(residues.type, folded.frames, torsions))));
  return metrics::score({{model}}, {{native}}).scores.tm_score.value();
}

TEST(DistogramFolding, TrueDistancesGiveTheFoldAndNotItsMirrorImage) {
  for (const char* name : {"1ubi_A.pdb.gz", "1crj_A.pdb.gz"}) {  // 76 and 108 residues
    EXPECT_GT(tm_score_from_true_distogram(source_file("examples/demo/data/structures") / name),
              0.8)
        << name;
  }
}

TEST(SharedDistogramFolding, TrueDistancesGiveTheFoldOfEveryValidationChainUpTo120Residues) {
  for (const char* id :
       {"5cro_O", "5fbz_B", "2oob_B", "2evb_A", "2bwf_A", "2x1b_A", "1u2h_A", "1tqg_A", "2ox5_A"}) {
    const double tm_score = tm_score_from_true_distogram(
        shared_file(fmt::format("data/proteins/structures/{}.pdb.gz", id)));
    RecordProperty(id, fmt::format("{:.3f}", tm_score));
    EXPECT_GT(tm_score, 0.8) << id;
  }
}

TEST(DistogramFolding, TheGradientMatchesFiniteDifferencesAcrossABreak) {
  torch::manual_seed(0);
  const std::vector<int64_t> types{0, bio::kGlycine, bio::kProline, 3, bio::kUnknown, 5, 6};
  TorsionChain chain(types, std::vector<int64_t>{0, 1, 2, 3, 20, 21, 22});
  const DistancePotential potential(
      {torch::randn({7, 7, 64}), HeadsConfig().distogram.class_edges(torch::kCPU)});
  const auto energy = [&](const BackboneTorsions& torsions, BackboneTorsions& gradient) {
    chain.set(torsions);
    std::vector<bio::Point> by_points(types.size());
    const double pairs = potential(chain.beta_carbons(), 7, by_points);
    gradient = chain.pull_back(by_points);
    return pairs + chain.prior_energy(torsions, gradient);
  };
  Random random(Seed(1));
  const BackboneTorsions torsions = chain.draw(random) + 0.2;
  ASSERT_EQ(torsions.size(), 2 * 23);
  BackboneTorsions gradient;
  BackboneTorsions unused;
  energy(torsions, gradient);
  for (size_t i = 0; i < torsions.size(); ++i) {
    BackboneTorsions step(torsions.size());
    step[i] = 1e-6;
    const double slope = (energy(torsions + step, unused) - energy(torsions - step, unused)) / 2e-6;
    EXPECT_NEAR(gradient[i], slope, 1e-5) << i;
  }
}

TEST(TorsionChain, MeasuringItsAtomsGivesBackItsTorsions) {
  TorsionChain chain(std::vector<int64_t>(3, 0), std::vector<int64_t>{0, 1, 2});
  chain.set({0, 2.5, -1.1, -0.7, 1, 0});
  const auto atom = [&](size_t residue, int64_t slot) {
    return chain.frame(residue).apply(bio::to_point(bio::residue(0).atoms[slot].position));
  };
  using enum bio::BackboneAtom;
  EXPECT_NEAR(bio::torsion_angle(atom(0, kC), atom(1, kN), atom(1, kCA), atom(1, kC)), -1.1, 1e-6);
  EXPECT_NEAR(bio::torsion_angle(atom(1, kN), atom(1, kCA), atom(1, kC), atom(2, kN)), -0.7, 1e-6);
  EXPECT_NEAR(atom(0, kCA).dist(atom(1, kCA)), 3.8, 0.01);
}

TEST(Lbfgs, FindsTheMinimumOfRosenbrocksFunction) {
  const auto rosenbrock = [](const std::valarray<double>& at, std::valarray<double>& gradient) {
    const double valley = at[1] - at[0] * at[0];
    gradient = {-2 * (1 - at[0]) - 400 * at[0] * valley, 200 * valley};
    return (1 - at[0]) * (1 - at[0]) + 100 * valley * valley;
  };
  const Minimum minimum = minimize(rosenbrock, {-1.2, 1}, 100, 1e-14);
  EXPECT_NEAR(minimum.point[0], 1, 1e-5);
  EXPECT_NEAR(minimum.point[1], 1, 1e-5);
}

TEST(DistogramLddt, CountsTheThresholdsThatAnErrorPasses) {
  const Atoms truth{torch::tensor({{0.F, 0.F, 0.F}, {6.F, 0.F, 0.F}, {0.F, 19.F, 0.F}}),
                    torch::ones({3})};
  // The only pair within 15 Å is off by 1.5 Å, and so passes 2 and 4 but not 0.5 and 1.
  const Tensor lddt = distogram_lddt(true_distogram(truth), {1.25 * truth.positions, truth.mask});
  EXPECT_TRUE(near(lddt, torch::tensor({50.F, 50.F, 0.F}), 1e-4));
}

}  // namespace
}  // namespace pleat::testing
