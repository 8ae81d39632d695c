#include "model/diffusion_process.h"

#include "geometry/augmentation.h"
#include "geometry/superposition.h"
#include "tests/support/support.h"

namespace pleat {
namespace {

constexpr double kDeviation = 16;

/// `truth` superposed on each sample.
Tensor superposed(const Atoms& truth, const Tensor& samples) {
  return superposition(truth.positions, samples, truth.mask).to_global(truth.positions);
}

/// The last ten atoms are masked, and far away.
Atoms random_structure(int64_t count) {
  const Tensor mask = (torch::arange(count) < count - 10).to(torch::kFloat32);
  return {10 * random_normal({count, 3}, Seed(1)) + 500 * mask.unsqueeze(1), mask};
}

TEST(NoiseSchedule, HasOpenFold3sLevels) {
  const std::vector<double> levels = noise_schedule({}, kDeviation);
  ASSERT_EQ(levels.size(), 201);
  EXPECT_NEAR(levels[0], 2560, 1e-9);
  EXPECT_NEAR(levels[100], 55.974793, 1e-6);
  EXPECT_NEAR(levels[200], 0.0064, 1e-12);
}

TEST(NoiseSchedule, MustFall) {
  const SamplerConfig rising{.first_level = 1, .last_level = 2};
  EXPECT_THAT([&] { return noise_schedule(rising, kDeviation); },
              testing::FailsWith("last_level (2)", "first_level (1)"));
}

TEST(DiffusionSampler, AnExactDenoiserGivesBackTheStructure) {
  const Atoms truth = random_structure(60);
  const auto exact = [&](const NoisyAtoms& noisy) { return superposed(truth, noisy.positions); };
  for (const int64_t steps : {20, 200}) {
    const Tensor samples =
        sample_positions({.steps = steps}, kDeviation, exact, truth.mask, 3, Seed(2));
    const Tensor errors = samples - superposed(truth, samples) * truth.mask.unsqueeze(1);
    EXPECT_LT(errors.abs().max().item<double>(), 0.05) << steps;
  }
}

TEST(DiffusionSampler, WithUnitScalesDrawsFromTheDenoisersDistribution) {
  // The best denoiser of normal coordinates shrinks them by σ² / (σ² + t²).
  constexpr double kSpread = 5;
  const auto shrink = [](const NoisyAtoms& noisy) {
    return noisy.positions / (1 + (noisy.levels / kSpread).square());
  };
  for (const double churn : {0.0, 0.05}) {
    const SamplerConfig config{.steps = 400, .churn = churn, .noise_scale = 1, .step_scale = 1};
    const Tensor samples =
        sample_positions(config, kDeviation, shrink, torch::ones({2000}), 1, Seed(3));
    EXPECT_NEAR(samples.std(1).mean().item<double>(), kSpread, 0.05 * kSpread) << churn;
  }
}

TEST(DiffusionSampler, RaisesOnlyHighLevelsAndOvershootsByHalf) {
  // Levels 4, 2.25 and 0.5. A denoiser that answers zero scales by 1 - 1.5 (1 - next / level).
  const SamplerConfig config{.steps = 2, .first_level = 4, .last_level = 0.5, .exponent = 1};
  std::vector<NoisyAtoms> seen;
  const auto zero = [&](const NoisyAtoms& noisy) {
    seen.push_back(noisy);
    return torch::zeros_like(noisy.positions);
  };
  const Tensor last = sample_positions(config, 1, zero, torch::ones({20000}), 1, Seed(4));
  const auto spread = [](const Tensor& positions) {
    return positions.var(1).mean().sqrt().item<double>();
  };
  ASSERT_EQ(seen.size(), 2);
  EXPECT_FLOAT_EQ(seen[0].levels.item<float>(), 7.2F);
  EXPECT_FLOAT_EQ(seen[1].levels.item<float>(), 2.25F);
  EXPECT_NEAR(spread(seen[0].positions), 7.2, 0.1);
  EXPECT_NEAR(spread(seen[1].positions) / spread(seen[0].positions), 1.0 / 32, 1e-5);
  EXPECT_NEAR(spread(last) / spread(seen[1].positions), 1.0 / 6, 1e-5);
}

TEST(TrainingNoise, HasLogNormalLevels) {
  const Tensor logs =
      (add_noise({}, random_structure(11), 4000, Seed(5)).levels / kDeviation).log();
  EXPECT_NEAR(logs.mean().item<double>(), -1.2, 0.08);
  EXPECT_NEAR(logs.std().item<double>(), 1.5, 0.06);
}

TEST(TrainingNoise, IsOfItsLevelAboutACentredAndTurnedCopy) {
  const Atoms truth = random_structure(3000);
  const auto [positions, levels] = add_noise({.log_mean = -3}, truth, 4, Seed(6));
  const Rigid frames = superposition(truth.positions, positions, truth.mask);
  const Tensor noise = positions - frames.to_global(truth.positions) * truth.mask.unsqueeze(1);
  EXPECT_TRUE(noise.flatten(1).std(1).allclose(levels, 0.03));
  EXPECT_LT(positions.mean(1).abs().max().item<double>(), 5);
  EXPECT_GT((frames.rotation[0] - frames.rotation[1]).norm().item<double>(), 0.1);
  EXPECT_TRUE(
      add_noise({.log_mean = -3}, truth, 1, Seed(6)).positions[0].allclose(positions[0], 0, 1e-4));
}

}  // namespace
}  // namespace pleat
