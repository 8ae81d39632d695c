#include "geometry/residue_tables.h"
#include "loss/fape.h"
#include "loss/lddt.h"
#include "loss/violation.h"
#include "tests/torch_support/tensors.h"

namespace pleat::testing {
namespace {

/// What FAPE gives a perfect prediction: the root of its epsilon, in units of 10 Å.
constexpr double kPerfect = 1e-3;

/// A real protein, and predictions made of its own atoms.
class RealChain : public ::testing::Test {
 protected:
  RealChain() {
    const bio::Chain chain =
        bio::read_structure(source_file("examples/demo/data/structures/1lfm_A.pdb.gz"))
            .chains.at(0);
    batch =
        make_batch({.alignment = bio::single_sequence(chain.sequence), .structure = chain}, {}, {});
    types = batch.residues.type;
    truth = batch.labels.value().atom37;
  }

  /// Backbone and all-atom FAPE.
  Tensor fape(const Atoms& predicted, double clamp = 10) const {
    const Labels prediction(types, predicted, 0);
    const Fold fold{.groups = prediction.groups.frames, .atom14 = prediction.atom14};
    return torch::stack({loss::backbone_fape(prediction.backbone().frames.unsqueeze(0),
                                             batch.labels.value().backbone(),
                                             torch::scalar_tensor(clamp), Kernels::kFused)[0],
                         loss::sidechain_fape(fold, batch.labels.value(), types, Kernels::kFused)});
  }

  Batch batch;
  Tensor types;
  Atoms truth;
};

TEST_F(RealChain, FapeIsInvariantUnderRigidMotion) {
  torch::manual_seed(0);
  const Atoms noisy{truth.positions + 0.3 * torch::randn_like(truth.positions), truth.mask};
  EXPECT_GT(fape(noisy).min().item<double>(), 0.1);
  EXPECT_TRUE(
      near(fape({some_motion().to_global(noisy.positions), noisy.mask}), fape(noisy), 1e-5));
  EXPECT_TRUE(near(fape({some_motion().to_global(truth.positions), truth.mask}),
                   torch::full({2}, kPerfect), 1e-5));
}

TEST_F(RealChain, FapeTellsAMirrorImageApart) {
  const Atoms mirrored{truth.positions * torch::tensor({1.F, 1.F, -1.F}), truth.mask};
  EXPECT_GT(fape(mirrored).min().item<double>(), 0.7);
  EXPECT_LT(fape(mirrored).max().item<double>(), 1);
  EXPECT_GT(fape(mirrored, INFINITY)[0].item<double>(), 1);
}

TEST_F(RealChain, SwappingTheNamesOfSymmetricAtomsCostsAlmostNothing) {
  const Tensor equivalent = for_types(residue_tables(torch::kCPU).atom14_equivalent, types);
  const Atoms swapped = to_atom37(types, to_atom14(types, truth).gather(equivalent));
  ASSERT_FALSE(near(swapped.positions, truth.positions, 1));
  // Real rings and carboxylates are not quite flat, so a swap is not exactly a half turn.
  EXPECT_LT(fape(swapped)[1].item<double>(), 3 * kPerfect);
}

TEST(SmoothLddt, ScoresTheNearPairsOfResolvedPoints) {
  // On a line. The third point is too far to count, and the fourth is not resolved.
  const auto on_a_line = [](const std::vector<float>& x) {
    return torch::tensor(x).outer(torch::tensor({0.6F, 0.8F, 0.F}));
  };
  const Atoms truth{on_a_line({0, 5, 30, 2}), torch::tensor({1.F, 1.F, 1.F, 0.F})};
  const Tensor layers = torch::stack({on_a_line({0, 6.5, 1, 0}), on_a_line({1, 1, 9, 40})});
  double kept = 0;
  for (const double error : {1.5, 5.0}) {
    for (const double threshold : {0.5, 1.0, 2.0, 4.0}) {
      kept += 1 / (1 + std::exp(error - threshold)) / 8;
    }
  }
  const Tensor loss = loss::smooth_lddt(layers.requires_grad_(), truth, Kernels::kFused).mean();
  EXPECT_NEAR(loss.item<double>(), 1 - kept, 1e-5);
  loss.backward();
  EXPECT_TRUE(layers.grad().isfinite().all().item<bool>());  // Though two points coincide.
}

TEST_F(RealChain, OnlyABrokenChainViolates) {
  const auto violations = [&](const Atoms& atoms) {
    return loss::violations(to_atom14(types, atoms), batch.residues, Kernels::kFused);
  };
  EXPECT_LT(violations(truth).sum().item<double>(), 1e-3);

  Atoms broken{truth.positions.clone(), truth.mask};
  const Tensor bond = truth.positions[50][bio::kN] - truth.positions[49][bio::kC];
  broken.positions.slice(0, 50).add_(100 * bond / bond.norm());
  EXPECT_NEAR(violations(broken).bond_c_n.item<double>(),
              100. / static_cast<double>(types.size(0) - 1), 0.01);
}

}  // namespace
}  // namespace pleat::testing
