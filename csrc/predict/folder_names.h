#pragma once

#include "predict/targets.h"

namespace pleat {

/// A folder in `out` for each target: its safe name, with a number if another target has that name
/// in any letter case. Among namesakes, each keeps the folder that holds its results, in whatever
/// order they come.
std::vector<Path> choose_folders(std::span<const Target> targets, const Path& out);

}  // namespace pleat
