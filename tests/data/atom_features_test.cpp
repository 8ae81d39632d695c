#include "data/atom_features.h"

#include "tests/support/support.h"

namespace pleat {
namespace {

using ::testing::ElementsAre;

/// Glycine has atoms 0 to 3 (N, CA, C, O), lysine 4 to 12 and cysteine 13 to 18.
AtomFeatures tripeptide(std::optional<Seed> seed = {}, int64_t padded_count = 0) {
  return make_atom_features(std::vector<std::string>{"GLY", "LYS", "CYS"}, bio::Components(), seed,
                            padded_count);
}

std::vector<int64_t> integers(const Tensor& values) {
  const Tensor dense = values.to(torch::kInt64).contiguous();
  return {dense.data_ptr<int64_t>(), dense.data_ptr<int64_t>() + dense.numel()};
}

TEST(AtomFeatures, DescribeEachHeavyAtomInTheOrderOfItsToken) {
  const AtomFeatures atoms = tripeptide();
  EXPECT_THAT(integers(atoms.token.bincount()), ElementsAre(4, 9, 6));
  EXPECT_TRUE(atoms.space.equal(atoms.token));
  EXPECT_THAT(integers(atoms.element.slice(0, 13)), ElementsAre(7, 6, 6, 8, 6, 16));
  EXPECT_THAT(integers(atoms.charge.nonzero()), ElementsAre(12));
  EXPECT_THAT(integers(atoms.name[12]), ElementsAre('N' - 32, 'Z' - 32, 0, 0));
  EXPECT_NEAR((atoms.position[0] - atoms.position[1]).norm().item<float>(), 1.47, 0.01);
  EXPECT_LT(atoms.position.slice(0, 4, 13).mean(0).norm().item<float>(), 1e-5);
}

TEST(AtomFeatures, ASeedMovesEachConformerRigidlyAndKeepsItsHand) {
  const Tensor still = tripeptide().position.slice(0, 4, 13);
  const Tensor moved = tripeptide(Seed(1)).position.slice(0, 4, 13);
  const auto handedness = [](const Tensor& x) { return (x.slice(0, 2, 5) - x[1]).det(); };
  EXPECT_TRUE(torch::pdist(moved).allclose(torch::pdist(still), 1e-4));
  EXPECT_TRUE(handedness(moved).allclose(handedness(still), 1e-3));
  EXPECT_TRUE(tripeptide(Seed(1)).position.equal(tripeptide(Seed(1)).position));
  EXPECT_FALSE(tripeptide(Seed(1)).position.allclose(tripeptide(Seed(2)).position));
}

TEST(AtomFeatures, RotationsFavourNoDirectionAndTranslationsHaveUnitVariance) {
  const Tensor glycines =
      make_atom_features(std::vector<std::string>(3000, "GLY"), bio::Components(), Seed(3))
          .position.view({-1, 4, 3});
  const Tensor bonds = (glycines.select(1, 0) - glycines.select(1, 1)) / 1.47;
  EXPECT_LT(bonds.mean(0).abs().max().item<float>(), 0.05);
  EXPECT_TRUE(bonds.t().cov().allclose(torch::eye(3) / 3, 0, 0.03));
  EXPECT_TRUE(glycines.mean(1).t().cov().allclose(torch::eye(3), 0, 0.1));
}

TEST(AtomFeatures, PaddingIsMaskedAndChangesNoAtom) {
  const AtomFeatures padded = tripeptide(Seed(1), 42);
  EXPECT_TRUE(padded.mask.equal((torch::arange(42) < 19).to(torch::kFloat32)));
  EXPECT_TRUE(padded.position.slice(0, 0, 19).equal(tripeptide(Seed(1)).position));
  EXPECT_THAT(padded.name.sizes(), ElementsAre(42, 4));
}

}  // namespace
}  // namespace pleat
