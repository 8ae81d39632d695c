#pragma once

#include <functional>

#include "runtime/ranks.h"
#include "train/setup.h"

namespace pleat {

/// Trains in the folder `run`, from its newest checkpoint if it has one. `should_stop` is
/// first asked when the data have been read. Once it holds after a step, on any rank, the run saves
/// a checkpoint and returns.
void train(RunSetup setup, const Path& run, const Ranks& ranks,
           const std::function<bool()>& should_stop);

}  // namespace pleat
