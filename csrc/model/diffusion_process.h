#pragma once

#include <functional>

#include "base/config.h"
#include "base/random.h"
#include "geometry/atoms.h"

/// Noise on atoms, added for training and removed for sampling (Abramson et al. 2024, Supplement
/// 3.7). A noise level is the deviation of a coordinate's noise, in Å. Draws are made on the CPU
/// and depend on the seed, the sample and the atom, but not on how many there are of either.
namespace pleat {

/// The defaults are AlphaFold 3's, here and below.
struct NoiseConfig {
  double data_deviation = 16;  ///< Å
  /// In training, log(level / data_deviation) is normal with this mean and deviation.
  double log_mean = -1.2;
  double log_deviation = 1.5;

  void describe(Settings& settings) {
    settings.add("data_deviation", data_deviation, kPositive);
    settings.add("log_mean", log_mean, {-20, 20});
    settings.add("log_deviation", log_deviation);
  }
};

struct NoisyAtoms {
  Tensor positions;  ///< [sample, atom, 3], Å
  Tensor levels;     ///< [sample], or [1] if they share one
};

/// Training inputs: copies of `truth`, [atom], each centred, moved at random and given noise of a
/// random level. An unresolved atom is noise about the origin.
NoisyAtoms add_noise(const NoiseConfig& config, const Atoms& truth, int64_t samples, Seed seed);

struct SamplerConfig {
  int64_t steps = 200;
  /// The first and last noise levels as multiples of the data's deviation. Their roots of degree
  /// `exponent` fall in even steps.
  double first_level = 160;
  double last_level = 4e-4;
  double exponent = 7;
  /// A step that ends above `churn_above` Å first raises the level by this share, with fresh noise.
  double churn = 0.8;
  double churn_above = 1;
  double noise_scale = 1.003;
  double step_scale = 1.5;

  void describe(Settings& settings) {
    settings.add("steps", steps);
    settings.add("first_level", first_level, kPositive);
    settings.add("last_level", last_level, kPositive);
    settings.add("exponent", exponent, kPositive);
    settings.add("churn", churn);
    settings.add("churn_above", churn_above);
    settings.add("noise_scale", noise_scale);
    settings.add("step_scale", step_scale, kPositive);
  }
};

/// The level before each step, and after the last (equation 7).
std::vector<double> noise_schedule(const SamplerConfig& config, double data_deviation);

/// Gives its best guess of the positions without noise.
using Denoiser = std::function<Tensor(const NoisyAtoms&)>;

/// [sample, atom, 3] in Å, and zero where `mask`, [atom], is (Algorithm 18). No gradient passes.
Tensor sample_positions(const SamplerConfig& config, double data_deviation, const Denoiser& denoise,
                        const Tensor& mask, int64_t samples, Seed seed);

}  // namespace pleat
