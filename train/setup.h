#pragma once

#include "train/samples.h"

/// What a run needs before its first step.
namespace pleat {

/// The model with random or given weights, unless the run has a checkpoint to replace them.
AlphaFold initial_model(const RunConfig& config, const Path& run, torch::Device device);

/// The training and validation chains, all read once.
Splits prepared_splits(const RunConfig& config);

/// Tells the user what the chains lack.
void describe(const Splits& splits, const LossConfig& loss);

}  // namespace pleat
