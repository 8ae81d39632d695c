#pragma once

#include <bit>
#include <vector>

#include "rna/semiring.h"

namespace pleat::rna {

/// Rows 0 to `length` of an upper triangle. Row i has columns i - 1 (an empty span) to length - 1.
template <typename Value>
class Triangle {
 public:
  Triangle() = default;
  Triangle(int length, Value fill)
      : length_(length), values_(offset(length + 1) + length + kOverrun, fill) {}

  Value* operator[](int i) { return values_.data() + offset(i); }
  const Value* operator[](int i) const { return values_.data() + offset(i); }

 private:
  ptrdiff_t offset(ptrdiff_t i) const { return 1 + i * length_ - i * (i - 1) / 2; }

  int length_ = 0;
  std::vector<Value> values_;
};

/// The last rows that an interior loop can reach, with margins for it to reach into.
template <typename Value>
class Band {
 public:
  Band(int length, Value fill)
      : stride_(kReach + length + kReach + kOverrun), values_(kReach * stride_, fill) {}

  /// Rows that are kReach apart share their memory.
  Value* operator[](int i) {
    return values_.data() + static_cast<unsigned>(i) % kReach * stride_ + kReach;
  }

 private:
  static constexpr int kReach = kLargestLoop + 2;
  static_assert(std::has_single_bit(unsigned{kReach}), "negative rows must wrap round");

  ptrdiff_t stride_;
  std::vector<Value> values_;
};

}  // namespace pleat::rna
