#pragma once

#include <atomic>

#include "runtime/ranks.h"
#include "train/config.h"

namespace pleat {

/// Trains in the folder `run`, from its newest checkpoint if it has one. Once any rank sets `stop`,
/// the run saves a checkpoint after the step under way, and returns.
void train(const RunConfig& config, const Path& run, const Ranks& ranks,
           const std::atomic<bool>& stop);

}  // namespace pleat
