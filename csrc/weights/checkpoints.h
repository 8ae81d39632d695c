#pragma once

#include <vector>

#include "base/files.h"

/// Where a run keeps its checkpoints.
namespace pleat {

Path checkpoint_path(const Path& run, int64_t step);

/// Oldest first.
std::vector<Path> list_checkpoints(const Path& run);

}  // namespace pleat
