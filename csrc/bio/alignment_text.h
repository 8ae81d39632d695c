#pragma once

#include "bio/alignment.h"

namespace pleat::bio {

/// read_alignment for `text` that is already at hand, which errors call `path`.
Alignment parse_alignment(const Path& path, std::string_view text);

}  // namespace pleat::bio
