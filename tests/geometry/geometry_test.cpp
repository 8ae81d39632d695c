#include <numbers>

#include "geometry/backbone.h"
#include "geometry/residue_tables.h"
#include "tests/torch_support/tensors.h"

namespace pleat::testing {
namespace {

TEST(Rigid, AQuaternionTurnsAboutItsVector) {
  const Tensor quarter_turn_about_z =
      torch::tensor({{0.F, -1.F, 0.F}, {1.F, 0.F, 0.F}, {0.F, 0.F, 1.F}});
  EXPECT_TRUE(
      near(quaternion_rotation(torch::tensor({0.F, 0.F, 1.F})), quarter_turn_about_z, 1e-6));
  torch::manual_seed(0);
  const Tensor rotations = quaternion_rotation(3 * torch::randn({50, 3}));
  EXPECT_TRUE(near(rotations.matmul(rotations.mT()), torch::eye(3).expand({50, 3, 3}), 1e-5));
  EXPECT_TRUE(near(rotations.det(), torch::ones({50}), 1e-5));
}

TEST(Rigid, TheExponentialMapIsTheMatrixExponentialInValueAndGradientDownToZero) {
  torch::manual_seed(0);
  const Tensor lengths = torch::tensor({0.F, 1e-20F, 1e-7F, 2e-6F, 1e-4F, 1e-2F, 1.F, 3.F});
  const Tensor vectors = (torch::randn({8, 3}) * lengths.unsqueeze(1)).requires_grad_();
  const Tensor weights = torch::randn({8, 3, 3});
  const auto gradient = [&](const Tensor& rotations) {
    return torch::autograd::grad({(rotations * weights).sum()}, {vectors})[0];
  };
  const std::vector<Tensor> v = vectors.to(torch::kFloat64).unbind(-1);
  const Tensor zero = torch::zeros_like(v[0]);
  const Tensor expected =
      torch::stack({zero, -v[2], v[1], v[2], zero, -v[0], -v[1], v[0], zero}, -1)
          .view({8, 3, 3})
          .matrix_exp();
  const Tensor rotations = exponential_rotation(vectors);
  EXPECT_TRUE(near(rotations, expected, 1e-6));
  EXPECT_TRUE(near(gradient(rotations), gradient(expected), 1e-5));
}

TEST(Backbone, TheExtendedChainIsStraightWithIdealBondsAndEveryTorsionTrans) {
  const Tensor types = torch::zeros({9}, torch::kInt64);
  const Rigid frames = extended_chain((torch::arange(9) < 7).to(torch::kFloat32));
  const Tensor trans = torch::tensor({0.F, -1.F}).expand({9, bio::kTorsions, 2});
  const Atoms atoms = to_atom37(types, build_atoms(types, build_groups(types, frames, trans)));
  EXPECT_TRUE(near(measure_torsions(types, atoms).angles.slice(0, 1).slice(1, 0, kFirstChi),
                   trans.slice(0, 1).slice(1, 0, kFirstChi), 1e-4));
  const auto to_next = [&](int64_t from, int64_t to) {
    const Tensor& at = atoms.positions;
    return (at.select(1, to).slice(0, 1) - at.select(1, from).slice(0, 0, -1)).norm(2, -1);
  };
  EXPECT_TRUE(near(to_next(bio::kC, bio::kN), torch::full({8}, 1.329), 1e-4));
  EXPECT_TRUE(near(to_next(bio::kCA, bio::kCA), torch::full({8}, 3.8), 1e-2));
  EXPECT_TRUE(near(frames.rotation.det(), torch::ones({9}), 1e-6));
  EXPECT_NEAR(frames.translation[3][0].item<double>(), 0, 1e-6);
}

TEST(Rigid, CompositionAppliesTheInnerFrameFirst) {
  torch::manual_seed(0);
  const Rigid outer = some_motion();
  const Rigid inner{quaternion_rotation(torch::randn({3})), torch::randn({3})};
  const Tensor points = torch::randn({5, 3});
  EXPECT_TRUE(
      near((outer * inner).to_global(points), outer.to_global(inner.to_global(points)), 1e-5));
  EXPECT_TRUE(near(outer.to_local(outer.to_global(points)), points, 1e-5));
}

TEST(Atoms, MeasuringBuiltResiduesGivesBackTheirFramesAndTorsions) {
  torch::manual_seed(0);
  const Tensor types = torch::arange(bio::kAminoAcids);
  const Tensor radians = 2 * std::numbers::pi * torch::rand({bio::kAminoAcids, bio::kTorsions});
  const Tensor torsions = torch::stack({radians.sin(), radians.cos()}, -1);
  const Rigid backbone{quaternion_rotation(torch::randn({bio::kAminoAcids, 3})),
                       torch::randn({bio::kAminoAcids, 3})};
  const Rigid groups = build_groups(types, backbone, torsions);
  const Atoms atom37 = to_atom37(types, build_atoms(types, groups));

  // The ideal positions have three decimals, and some lie that far off their group's plane.
  const Torsions measured = measure_torsions(types, atom37);
  EXPECT_TRUE(near(measured.angles.slice(1, kFirstChi), torsions.slice(1, kFirstChi), 5e-3,
                   measured.mask.slice(1, kFirstChi)));
  EXPECT_EQ(measured.mask.slice(1, kFirstChi).sum().item<int>(), 39);
  const MaskedFrames frames = measure_groups(types, atom37);
  EXPECT_TRUE(near(frames.frames.rotation, groups.rotation, 5e-3, frames.mask));
  EXPECT_TRUE(near(frames.frames.translation, groups.translation, 5e-3, frames.mask));
}

TEST(Atoms, OnlyFourResiduesHaveASymmetricTorsion) {
  const Tensor symmetric = (residue_tables(torch::kCPU).torsion_symmetry < 0).nonzero();
  const auto type = [](char letter) { return static_cast<int64_t>(bio::kLetters.find(letter)); };
  const int64_t chi2 = kFirstChi + 1;
  EXPECT_TRUE(symmetric.equal(torch::tensor(
      {{type('D'), chi2}, {type('E'), chi2 + 1}, {type('F'), chi2}, {type('Y'), chi2}})));
}

}  // namespace
}  // namespace pleat::testing
