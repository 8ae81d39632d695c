#pragma once

#include <cstdint>

namespace pleat {

/// The machine's memory in bytes, or less if a scheduler or a container set a control group's
/// limit.
int64_t host_memory_limit();

}  // namespace pleat
