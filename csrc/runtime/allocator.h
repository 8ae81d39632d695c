#pragma once

namespace pleat {

/// Makes CPU tensors reuse freed memory: fresh pages are several times slower to write.
void reuse_freed_memory();

/// The most memory that this process has held, in MiB.
double peak_resident_mib();

}  // namespace pleat
