#pragma once

// Which elements dropout keeps, written once for numbers, in kernels too, and for int64 tensors.

#include <cstdint>
#include <type_traits>

namespace pleat::ops {

template <typename Integer>
constexpr Integer fold_halves(const Integer& value) {
  if constexpr (std::is_integral_v<Integer>) {
    return value ^ (value >> 16);
  } else {
    return value ^ value.bitwise_right_shift(16);
  }
}

/// A 32-bit integer hash. No product overflows.
template <typename Integer>
constexpr Integer scramble(const Integer& value) {
  constexpr int64_t kLow32 = 0xffffffff;
  constexpr int64_t kMultiplier = 0x45d9f3b;
  return fold_halves(
      (fold_halves((fold_halves(value & kLow32) * kMultiplier) & kLow32) * kMultiplier) & kLow32);
}

template <typename Integer>
constexpr auto is_kept(const Integer& index, const Integer& stream, int64_t threshold) {
  return scramble(scramble(index) ^ scramble(stream)) >= threshold;
}

}  // namespace pleat::ops
