#pragma once

#include "loss/total.h"
#include "runtime/execution.h"
#include "train/data_config.h"
#include "train/optimizer.h"
#include "weights/weights.h"

namespace pleat {

/// Settings that hold from a step on. The maps hold keys of those sections, and their values.
struct StageConfig {
  int64_t first_step = 1;
  std::map<std::string, std::string> data;
  std::map<std::string, std::string> loss;
  std::map<std::string, std::string> train;

  void describe(Settings& settings) {
    settings.add("first_step", first_step);
    settings.add("data", data);
    settings.add("loss", loss);
    settings.add("train", train);
  }
};

struct TrainConfig {
  int64_t steps = 78'000;
  double minutes = 0;  ///< Stops earlier after this much training; 0 for no limit
  int64_t batch_size = 1;
  int64_t max_recycles = 3;       ///< Each step draws its number evenly from 0 to this
  double clamped_fraction = 0.9;  ///< The share of steps whose backbone FAPE is clamped
  OptimizerConfig optimizer;
  std::map<std::string, StageConfig> stages;
  std::string initialization = "alphafold";  ///< Of random weights
  Path initial_weights;
  std::string reinitialize;  ///< Parameters that do not start from the initial weights
  int64_t checkpoint_every = 500;
  int64_t keep_checkpoints = 3;
  int64_t validate_every = 500;
  /// The memory for activations, beyond which blocks are recomputed. -1: chosen from the device's.
  double activation_gib = -1;
  bool cuda_graphs = false;

  void describe(Settings& settings) {
    settings.add("steps", steps, {1, 999'999'999});
    settings.add("minutes", minutes);
    settings.add("batch_size", batch_size, {1, 1 << 20});
    settings.add("max_recycles", max_recycles, {0, 1000});
    settings.add("clamped_fraction", clamped_fraction, kProbability);
    optimizer.describe(settings);
    settings.add("stages", stages);
    settings.add("initialization", initialization, {"alphafold", "covariance"});
    settings.add("initial_weights", initial_weights);
    settings.add("reinitialize", reinitialize);
    settings.add("checkpoint_every", checkpoint_every);
    settings.add("keep_checkpoints", keep_checkpoints);
    settings.add("validate_every", validate_every);
    settings.add("activation_gib", activation_gib, {-1, 1 << 20});
    settings.add("cuda_graphs", cuda_graphs);
  }
};

/// A training run.
struct RunConfig {
  int64_t seed = 0;
  ExecutionConfig execution;
  DataConfig data;
  ModelCard card;
  LossConfig loss;
  TrainConfig train;

  void describe(Settings& settings) {
    settings.add("seed", seed, kNotNegative);
    execution.describe(settings);
    settings.add("data", data);
    card.describe(settings);
    settings.add("loss", loss);
    settings.add("train", train);
  }
};

}  // namespace pleat
