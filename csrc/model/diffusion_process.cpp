#include "model/diffusion_process.h"

#include "base/error.h"
#include "geometry/augmentation.h"

namespace pleat {
namespace {

/// [sample, atom, 3], in the type and on the device of `mask`, [atom].
Tensor unit_noise(const Tensor& mask, int64_t samples, Seed seed) {
  std::vector<Tensor> draws(samples);
  for (int64_t sample = 0; sample < samples; ++sample) {
    draws[sample] = random_normal({mask.size(0), 3}, seed.at(sample));
  }
  return torch::stack(draws).to(mask);
}

}  // namespace

NoisyAtoms add_noise(const NoiseConfig& config, const Atoms& truth, int64_t samples, Seed seed) {
  const Tensor normal = random_normal({samples}, seed.at("levels")).to(truth.mask);
  const Tensor levels =
      config.data_deviation * (config.log_mean + config.log_deviation * normal).exp();
  const Tensor moved =
      centre_and_move(truth.positions.unsqueeze(0), truth.mask, samples, seed.at("frames"));
  const Tensor noise = unit_noise(truth.mask, samples, seed.at("noise"));
  return {moved.addcmul(noise, levels.view({-1, 1, 1})), levels};
}

std::vector<double> noise_schedule(const SamplerConfig& config, double data_deviation) {
  if (config.last_level >= config.first_level) {
    fail("sampler.last_level ({}) must be below sampler.first_level ({})", config.last_level,
         config.first_level);
  }
  const double first = data_deviation * config.first_level;
  const double last_root = std::pow(config.last_level / config.first_level, 1 / config.exponent);
  std::vector<double> levels(config.steps + 1);
  for (int64_t step = 0; step <= config.steps; ++step) {
    const double progress = static_cast<double>(step) / static_cast<double>(config.steps);
    levels[step] = first * std::pow(std::lerp(1.0, last_root, progress), config.exponent);
  }
  return levels;
}

Tensor sample_positions(const SamplerConfig& config, double data_deviation, const Denoiser& denoise,
                        const Tensor& mask, int64_t samples, Seed seed) {
  const torch::NoGradGuard no_gradients;
  const std::vector<double> schedule = noise_schedule(config, data_deviation);
  Tensor positions = schedule[0] * unit_noise(mask, samples, seed.at("start"));
  for (int64_t step = 0; step < config.steps; ++step) {
    positions = centre_and_move(positions, mask, samples, seed.at("frames").at(step));
    const double next = schedule[step + 1];
    double level = schedule[step];
    if (next > config.churn_above) {
      const double raised = level * (1 + config.churn);
      positions.add_(unit_noise(mask, samples, seed.at("noise").at(step)),
                     config.noise_scale * std::sqrt(raised * raised - level * level));
      level = raised;
    }
    const Tensor denoised = denoise({positions, mask.new_full({1}, level)});
    positions = positions.lerp(denoised, config.step_scale * (1 - next / level));
  }
  return positions * mask.unsqueeze(1);
}

}  // namespace pleat
