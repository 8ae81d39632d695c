#pragma once

#include "train/config.h"

/// What a run needs before its first step.
namespace pleat {

struct RunSetup {
  RunConfig config;
  std::optional<Weights> initial_weights;  ///< Not read once the run has a checkpoint
};

/// For the run in the folder `run`: `file`, and then `overrides`. If they name initial weights,
/// whatever they do not say about the model is as those weights have it.
RunSetup read_setup(const Path& file, std::span<const std::string> overrides, const Path& run);

/// The model with random or given weights. If it `will_be_restored`, they are left out.
AlphaFold initial_model(const RunConfig& config, std::optional<Weights> given,
                        bool will_be_restored, torch::Device device);

}  // namespace pleat
