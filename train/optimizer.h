#pragma once

#include <torch/nn/module.h>

#include "train/adam.h"

namespace pleat {

/// Turns gradients into new weights: freezing, adapters, clipping, Adam for each group, and the
/// moving average. A step never waits for the device.
class Optimizer {
 public:
  /// `module` has its first weights, and must outlive this. `seed` draws the adapters.
  Optimizer(torch::nn::Module& module, const OptimizerConfig& config, Seed seed = {});

  /// Applies the mean of the gradients that `samples` samples have added up, and clears them.
  /// Returns their norm; if that is not finite, the weights stay as they are.
  Tensor step(int64_t step, int64_t samples);

  /// Makes the parameters of `twin`, a module of the same architecture, views of the average.
  void share_average(torch::nn::Module& twin) const;

  /// Views of all that a checkpoint must hold. The average has the parameters' own names.
  NamedTensors state() const;

  /// The parameters that get gradients, in the module's order, and then the adapters.
  const FlatParameters& parameters() const { return flat_; }
  /// The numbers that are free to change.
  int64_t count_learned() const { return learned_; }

 private:
  void make_groups();

  torch::nn::Module& module_;
  OptimizerConfig config_;
  std::map<std::string, Adapter> adapters_;  ///< By the name of the matrix
  FlatParameters flat_;
  std::vector<Adam> groups_;
  int64_t learned_ = 0;
  Tensor updates_;  ///< A scalar: the steps that were not skipped
};

}  // namespace pleat
