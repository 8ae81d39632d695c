#include "data/complex.h"
#include "loss/centre_of_mass.h"
#include "loss/chain_matching.h"
#include "loss/fape.h"
#include "loss/total.h"
#include "loss/violation.h"
#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"

namespace pleat::testing {
namespace {

/// Twelve frames that any program can make again.
Rigid scattered_frames(double frequency, double size) {
  const auto wave = [](double factor) {
    return (factor * torch::arange(36.).square()).sin().view({12, 3});
  };
  return {quaternion_rotation(wave(frequency)), size * wave(2 * frequency)};
}

/// The numbers are those of OpenFold's backbone_loss and chain_center_of_mass_loss.
TEST(ComplexLosses, AreOpenFolds) {
  const Tensor chain = torch::tensor({0, 0, 0, 0, 0, 2, 2, 2, 2, 3, 3, 3});
  const MaskedFrames truth{scattered_frames(0.125, 30),
                           (torch::arange(12) != 6).to(torch::kFloat32)};
  const Rigid predicted = scattered_frames(0.375, 9);
  for (const Kernels kernels : {Kernels::kReference, Kernels::kFused}) {
    const auto value = [&](const auto& fape, double clamp) {
      const Tensor by_layer =
          fape(predicted.unsqueeze(0), truth, chain, torch::scalar_tensor(clamp), kernels);
      return by_layer.item<double>();
    };
    EXPECT_NEAR(value(loss::intra_chain_fape, 10), 0.741979, 1e-5);
    EXPECT_NEAR(value(loss::interface_fape, 10), 1.415311, 1e-5);
    EXPECT_NEAR(value(loss::intra_chain_fape, INFINITY), 3.776947, 1e-5);
    EXPECT_NEAR(value(loss::interface_fape, INFINITY), 2.606639, 1e-5);
  }
  const Atoms points{truth.frames.translation, truth.mask};
  EXPECT_NEAR(loss::centre_of_mass(predicted.translation, points, chain).item<double>(), 0.345638,
              1e-5);
}

TEST(ComplexLosses, ChainsAreNotBondedButClashWhateverTheirNumbers) {
  const Batch one = make_batch(bench::synthetic_example(1, 1, 0, Seed(1)), {}, {});
  const Atoms atoms{one.labels.value().atom14.positions.repeat({2, 1, 1}),
                    one.labels.value().atom14.mask.repeat({2, 1})};
  const auto violations = [&](int second_index, int second_chain) {
    const Residues residues{one.residues.type.repeat(2), torch::tensor({0, second_index}),
                            torch::ones({2}), torch::tensor({0, second_chain})};
    return loss::violations(atoms, residues, Kernels::kFused);
  };
  const Tensor unbonded = violations(5, 0).clash_between;
  EXPECT_GT(unbonded.item<double>(), 1);
  EXPECT_GT(violations(1, 0).bond_c_n.item<double>(), 0.1);
  for (const int index : {0, 1}) {
    EXPECT_EQ(violations(index, 1).bond_c_n.item<double>(), 0);
    EXPECT_TRUE(near(violations(index, 1).clash_between, unbonded, 0));
  }
}

/// Six copies of a chain of ten columns, about an axis, and another chain beside the fifth.
std::vector<Column> ring() {
  std::vector<Column> columns;
  for (int64_t chain = 0; chain < 7; ++chain) {
    const auto turn = static_cast<float>(chain == 6 ? 4 : chain) * std::numbers::pi_v<float> / 3;
    for (int index = 0; index < 10; ++index) {
      const auto step = static_cast<float>(index);
      const float radius = (chain == 6 ? 30.F : 15.F) + 4 * std::sin(step);
      const float angle = turn + 0.2F * std::cos(step);
      columns.push_back(
          {chain, chain / 6, {{radius * std::cos(angle), radius * std::sin(angle), 2 * step}}});
    }
  }
  return columns;
}

/// The centres of `shown`, turned and moved.
std::vector<bio::Vec3> moved_centres(std::span<const Column> columns,
                                     std::span<const int64_t> shown) {
  std::vector<bio::Vec3> centres;
  for (const int64_t column : shown) {
    const auto [x, y, z] = columns[column].centre.value();
    centres.push_back({y + 7, z, x - 40});
  }
  return centres;
}

TEST(ChainMatching, FindsCopiesThatTheCropLeftOut) {
  const std::vector<int64_t> cropped{2, 3, 4, 5, 16, 17, 18, 60, 61, 62, 63};
  const std::vector<int64_t> shown{42, 43, 44, 45, 36, 37, 38, 60, 61, 62, 63};
  EXPECT_EQ(loss::match_chains(ring(), cropped, moved_centres(ring(), shown)), shown);
}

TEST(ChainMatching, DoesNotHideErrorsInACopyThatIsHardlyResolved) {
  std::vector<Column> truth = ring();
  truth.resize(20);
  const std::vector<int64_t> cropped = Crop(0, 10, 10).columns;
  std::vector<bio::Vec3> predicted = moved_centres(truth, cropped);
  predicted[8][0] += 20;
  for (size_t column = 14; column < 20; ++column) {
    truth[column].centre.reset();
  }
  EXPECT_EQ(loss::match_chains(truth, cropped, predicted), cropped);
}

TEST(ComplexLosses, DoNotDependOnTheOrderOfIdenticalChains) {
  std::vector<Example> copies(3, bench::synthetic_example(9, 3, 0, Seed(1)));
  for (int index = 0; index < 3; ++index) {  // Each in a place of its own, and with its own hole.
    std::vector<bio::ResidueAtoms>& residues = copies[index].structure.value().residues;
    const Atoms atoms = to_atoms(residues, {0, 9, 9});
    const Rigid motion = scattered_frames(0.125, 10).select(0, index + 1);
    residues = to_residues(Atoms{motion.to_global(atoms.positions), atoms.mask}.where(atoms.mask));
    residues[2 + index] = {};
  }
  const Example other = bench::synthetic_example(7, 3, 0, Seed(2));
  ModelConfig config = tiny_config();
  config.multimer = true;
  AlphaFold model = random_model(config);
  const Tensor clamp = torch::scalar_tensor(10);

  for (const int64_t crop_size : {0, 20, 40}) {  // Whole, cropped and padded
    const Sampling sampling{
        .crop_size = crop_size, .pad = true, .multimer = true, .spatial_fraction = 0};
    std::vector<Tensor> matched;
    std::vector<Tensor> unmatched;
    std::array order{0, 1, 2};
    do {
      const std::array chains{copies[order[0]], other, copies[order[1]], copies[order[2]]};
      Batch batch = make_batch(join_chains("a3b", chains), {4, 4, 1}, sampling);
      const Outputs outputs = model(batch, 0, Context());
      matched.push_back(total_loss(outputs, batch, clamp, {}, Kernels::kFused).total);
      batch.whole_truth = nullptr;
      unmatched.push_back(total_loss(outputs, batch, clamp, {}, Kernels::kFused).total);
    } while (std::ranges::next_permutation(order).found);
    EXPECT_TRUE(near(torch::stack(matched), matched[0].expand(6), 1e-6)) << crop_size;
    EXPECT_FALSE(near(torch::stack(unmatched), unmatched[0].expand(6), 1e-3)) << crop_size;
  }
}

}  // namespace
}  // namespace pleat::testing
