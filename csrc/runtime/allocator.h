#pragma once

#include <cstdint>

#include <c10/core/Device.h>

namespace pleat {

/// Makes CPU tensors reuse freed memory: fresh pages are several times slower to write.
void reuse_freed_memory();

/// A count whose change across a call is the tensor memory that the call kept on `device`. On the
/// CPU it counts this thread alone, and only after reuse_freed_memory().
int64_t allocated_bytes(c10::Device device);

/// The memory that this process may use on `device`.
int64_t memory_limit_bytes(c10::Device device);

/// The most memory that this process has held on `device`.
double peak_mib(c10::Device device);

}  // namespace pleat
