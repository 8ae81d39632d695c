#pragma once

#include "base/files.h"
#include "tools/cli/output.h"

namespace pleat::cli {

/// What `pleat inspect` shows of a weights file or a run. Any other path is an InputError.
Json describe_weights(const Path& path);

}  // namespace pleat::cli
