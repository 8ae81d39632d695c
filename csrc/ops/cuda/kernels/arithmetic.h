#pragma once

#include <cmath>

#include "ops/cuda/kernels/primitives.h"

namespace pleat::ops::cuda::kernels {

inline constexpr float kLog2E = 1.44269504F;

PLEAT_DEVICE int lane_index() { return thread_index() & (kWarpSize - 1); }
PLEAT_DEVICE int warp_index() { return thread_index() / kWarpSize; }

/// Element `index` of an array of pairs.
PLEAT_DEVICE float unpack(const Pair* pairs, int index) {
  const Pair pair = pairs[index / 2];
  return as_float(index % 2 == 0 ? pair << 16 : pair & 0xffff0000);
}

PLEAT_DEVICE float sigmoid(float value) { return fast_reciprocal(1 + fast_exp2(-kLog2E * value)); }

/// The sum over the lanes whose indices differ only in the bits from `first` up to but without
/// `last`, both powers of two. Each of them receives it.
PLEAT_DEVICE float sum_lanes(float value, int first, int last) {
  for (int distance = first; distance < last; distance *= 2) {
    value += shuffle_xor(value, distance);
  }
  return value;
}

}  // namespace pleat::ops::cuda::kernels
