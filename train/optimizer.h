#pragma once

#include <torch/nn/module.h>

#include "base/config.h"
#include "weights/named_tensors.h"

namespace pleat {

/// The defaults are AlphaFold's (Jumper et al. 2021, Supplement 1.11.3 and 1.11.7).
struct OptimizerConfig {
  double learning_rate = 1e-3;
  int64_t warmup_steps = 1000;
  /// After `decay_start` steps the rate falls in a line, over `decay_steps`, to this share of
  /// itself.
  double final_rate_factor = 0.95;
  int64_t decay_start = 50'000;
  int64_t decay_steps = 1;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-6;
  double clip_norm = 0.1;  ///< Of the batch's mean gradient
  double average_decay = 0.999;

  /// Steps count from 1.
  double rate_at(int64_t step) const;
  /// Starts low, or the average would hold on to the initial weights for thousands of steps.
  double average_decay_at(int64_t step) const;

  void describe(Settings& settings) {
    settings.add("learning_rate", learning_rate);
    settings.add("warmup_steps", warmup_steps, kNotNegative);
    settings.add("final_rate_factor", final_rate_factor, kProbability);
    settings.add("decay_start", decay_start, kNotNegative);
    settings.add("decay_steps", decay_steps);
    settings.add("beta1", beta1, kBelowOne);
    settings.add("beta2", beta2, kBelowOne);
    settings.add("epsilon", epsilon, kPositive);
    settings.add("clip_norm", clip_norm, kPositive);
    settings.add("average_decay", average_decay, kBelowOne);
  }
};

/// Clipping, Adam and the moving average of the weights. A module's parameters and gradients become
/// views of two flat buffers, so that a step is a few passes over memory, with no wait for the
/// device.
class Optimizer {
 public:
  Optimizer(torch::nn::Module& module, const OptimizerConfig& config);

  /// Applies the mean of the gradients that `samples` samples have added up, and clears them.
  /// Returns their norm; if that is not finite, the weights stay as they are.
  Tensor step(int64_t step, int64_t samples);

  /// Makes the parameters of `twin`, a module of the same architecture, views of the average.
  void share_average(torch::nn::Module& twin) const;

  /// Views of all that a checkpoint must hold. The average has the parameters' own names.
  NamedTensors state() const;

 private:
  struct Slot {
    std::string name;
    int64_t offset;
    std::vector<int64_t> shape;

    Tensor in(const Tensor& buffer) const;
  };

  OptimizerConfig config_;
  std::vector<Slot> slots_;
  Tensor weights_;
  Tensor gradients_;
  Tensor first_moments_;
  Tensor second_moments_;
  Tensor average_;
  Tensor updates_;  ///< A scalar: the steps that were not skipped
};

}  // namespace pleat
