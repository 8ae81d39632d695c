#pragma once

#include "ops/operations.h"

/// Fused, threaded SIMD kernels for float32.
namespace pleat::ops::cpu {

void run();

}  // namespace pleat::ops::cpu
