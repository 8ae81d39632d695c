#pragma once

#include "train/config.h"

/// What a run needs before its first step.
namespace pleat {

/// The model with random or given weights, unless the run has a checkpoint to replace them.
AlphaFold initial_model(const RunConfig& config, const Path& run, torch::Device device);

}  // namespace pleat
