#include "predict/predictor.h"

#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"

namespace pleat::testing {
namespace {

constexpr FeatureConfig kFeatures{.msa_rows = 4, .extra_rows = 3};

class Predicting : public ::testing::Test {
 protected:
  Predicting() {
    config.multimer = true;
    dimer.structure.reset();
    dimer.chains = {{"H", 7, 0}, {"L", 5, 1}};
  }

  Predictor predictor(int64_t recycles, double tolerance = 0) const {
    return {random_model(config), {recycles, tolerance, kFeatures}, {}, Seed(5)};
  }

  ModelConfig config = tiny_config();
  Example dimer = bench::synthetic_example(12, 20, 1, Seed(3));
};

TEST_F(Predicting, AComplexKeepsItsChainsAndIsRankedByItsInterface) {
  const Prediction prediction = predictor(0)(dimer);
  const bio::Chain second = prediction.structure().chains.at(1);
  EXPECT_EQ(second.id, "L");
  EXPECT_EQ(second.sequence, dimer.alignment.query.substr(7));
  EXPECT_EQ(second.numbers.front(), "1");
  EXPECT_EQ(second.b_factors.front(), prediction.plddt[7].item<float>());
  EXPECT_DOUBLE_EQ(
      prediction.ranking_confidence(),
      0.8 * prediction.iptm().value() + 0.2 * prediction.aligned_error.value().ptm.item<double>());

  dimer.chains.clear();
  const Prediction single = predictor(0)(dimer);
  EXPECT_FALSE(single.iptm());
  EXPECT_EQ(single.ranking_confidence(), single.plddt.mean().item<double>());
}

TEST_F(Predicting, EachPassDrawsTheRowsThatABatchOfThatSeedHas) {
  const Batch batch =
      make_batch(dimer, kFeatures, {.seed = Seed(8), .passes = 3, .multimer = true});
  Predictor predict = predictor(2);
  const Tensor expected = predict(batch).plddt;
  EXPECT_TRUE(near(predict(dimer, Seed(8)).plddt, expected, 1e-3));
  EXPECT_FALSE(near(predict(dimer).plddt, expected, 1e-3));
}

TEST_F(Predicting, OneLastPassFollowsTheFirstThatMovesDistancesByNoMoreThanTheTolerance) {
  dimer.chains.clear();
  config.multimer = false;
  // The first pass starts from a point, so its change is the size of its own distances.
  const std::vector residues = predictor(0)(dimer).chains.at(0).residues;
  const Tensor points = to_atoms(residues, {0, 12, 12}).positions.select(1, bio::kCA);
  const auto change = torch::cdist(points, points).square().mean().sqrt().item<double>();

  const Prediction stopped = predictor(3, 1.01 * change)(dimer);
  EXPECT_EQ(stopped.recycles, 1);
  EXPECT_TRUE(stopped.plddt.equal(predictor(1)(dimer).plddt));
  EXPECT_GT(predictor(3, 0.99 * change)(dimer).recycles, 1);
  EXPECT_EQ(predictor(3)(dimer).recycles, 3);
}

TEST_F(Predicting, NoRowsAreDrawnForPassesThatNeverRun) {
  std::vector<int64_t> passes;
  const Batch batch = make_batch(dimer, kFeatures, {});
  const auto draw = [&](int64_t pass) {
    passes.push_back(pass);
    return batch.msa[0];
  };
  random_model(config)->recycle(batch, {20, 1e6, draw}, Context());
  EXPECT_THAT(passes, ::testing::ElementsAre(0, 1));
}

TEST_F(Predicting, AComplexIsRefusedByAMonomerModelAndByTheDistogramRoute) {
  Predictor folder = predictor(0);
  folder.route = Route::kDistogram;
  EXPECT_THAT([&] { folder(dimer); }, FailsWith("synthetic", "2 chains", "--from-distogram"));
  config.multimer = false;
  EXPECT_THAT([&] { predictor(0)(dimer); }, FailsWith("2 chains", "multimer weights"));
}

TEST(InterfaceScore, IsTheBestResiduesMeanOverTheOtherChains) {
  // Bin centres are 0.5, 1.5 and 2.5 Å, and d0 is that of 19 residues.
  const Tensor bins = torch::tensor({{0, 0, 2}, {0, 0, 1}, {2, 2, 0}});
  const DistanceLogits pae{100 * one_hot(bins, 3, torch::kFloat32), torch::tensor({0.F, 1.F})};
  const double d0 = 1.24 * std::cbrt(4) - 1.8;
  EXPECT_NEAR(expected_aligned_error(pae, torch::tensor({0, 0, 1})).iptm.item<double>(),
              1 / (1 + std::pow(1.5 / d0, 2)), 1e-7);
}

}  // namespace
}  // namespace pleat::testing
