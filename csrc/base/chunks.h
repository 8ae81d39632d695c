#pragma once

#include "base/files.h"

namespace pleat {

/// Passes the bytes of read_file to `take` a piece at a time, without holding them.
void read_chunks(const Path& path, const std::function<void(std::string_view)>& take);

}  // namespace pleat
