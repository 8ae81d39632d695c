// tools/peers/diffusion_fixture.py writes the fixture.

#include "loss/diffusion.h"

#include <torch/autograd.h>

#include "geometry/augmentation.h"
#include "tests/support/support.h"
#include "weights/npz.h"

namespace pleat {
namespace {

constexpr double kDeviation = 16;

class DiffusionLoss : public ::testing::Test {
 protected:
  Tensor input(const std::string& name) const { return fixture_.at("input/" + name); }

  loss::DiffusionLosses losses(const Tensor& denoised, Kernels kernels = Kernels::kFused) const {
    return loss::diffusion(denoised, input("levels"), kDeviation, truth_, kernels);
  }

  void expect_the_peers(const loss::DiffusionLosses& actual) const {
    const NamedTensors terms{
        {"mse", actual.mse}, {"bond", actual.bond}, {"smooth_lddt", actual.smooth_lddt}};
    for (const auto& [name, value] : terms) {
      EXPECT_NEAR((value / fixture_.at("output/" + name)).item<double>(), 1, 1e-5) << name;
      const Tensor gradient =
          torch::autograd::grad({value}, {denoised_}, {}, /*retain_graph=*/true)[0];
      const Tensor expected = fixture_.at("gradient/" + name);
      EXPECT_LT(((gradient - expected).abs().max() / expected.abs().max()).item<double>(), 1e-4)
          << name;
    }
  }

  const TensorFile fixture_ =
      read_npz(testing::source_file("tests/model/diffusion_fixture/losses.npz"));
  const Tensor denoised_ = input("denoised").requires_grad_();
  loss::DiffusionTruth truth_{{input("positions"), input("mask")},
                              input("is_nucleotide"),
                              input("is_ligand"),
                              input("bonds")};
};

TEST_F(DiffusionLoss, TermsAndGradientsMatchOpenFold3) {
  expect_the_peers(losses(denoised_, Kernels::kFused));
  expect_the_peers(losses(denoised_, Kernels::kReference));
}

TEST_F(DiffusionLoss, PaddingChangesNothing) {
  for (Tensor* flags : {&truth_.atoms.mask, &truth_.is_nucleotide, &truth_.is_ligand}) {
    *flags = torch::constant_pad_nd(*flags, {0, 20});
  }
  const auto more_rows = [](const Tensor& rows) {
    return torch::constant_pad_nd(rows, {0, 0, 0, 20}, 1);
  };
  truth_.atoms.positions = more_rows(truth_.atoms.positions);
  truth_.bonds = more_rows(truth_.bonds);
  expect_the_peers(losses(more_rows(denoised_)));
}

TEST_F(DiffusionLoss, AMovedCopyHasNoErrorButItsMirrorImageDoes) {
  const Tensor moved = random_frames(2, Seed(1)).to_global(truth_.atoms.positions);
  EXPECT_LT(loss::aligned_squared_error(moved, truth_).max().item<double>(), 1e-8);
  EXPECT_GT(loss::aligned_squared_error(-moved, truth_).min().item<double>(), 10);
  EXPECT_LT(loss::bond_squared_error(-moved, truth_).max().item<double>(), 1e-8);
}

TEST_F(DiffusionLoss, IsZeroWithoutResolvedAtomsOrBonds) {
  truth_.atoms.mask.zero_();
  truth_.bonds = truth_.bonds.slice(0, 0, 0);
  const auto [mse, bond, smooth_lddt] = losses(denoised_);
  const Tensor total = mse + bond + smooth_lddt;
  total.backward();
  EXPECT_EQ(total.item<double>(), 0);
  EXPECT_EQ(denoised_.grad().count_nonzero().item<int64_t>(), 0);
}

TEST_F(DiffusionLoss, OfADivergedSampleIsNotANumber) {
  EXPECT_TRUE(losses(denoised_ * NAN).mse.isnan().item<bool>());
}

}  // namespace
}  // namespace pleat
