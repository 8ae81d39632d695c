#pragma once

#include <memory>
#include <vector>

#include "ops/cpu/simd/matrix.h"

namespace pleat::ops::cpu {

/// A row stride of an odd number of cache lines, which spreads a column over all cache sets.
constexpr int64_t padded_stride(int64_t columns) { return (divide_up(columns, kLine) | 1) * kLine; }

/// An uninitialised matrix for one tile's work. Its memory comes from a stack of blocks that each
/// thread keeps, so it costs no allocation and is usually still in the cache.
class Scratch : public Matrix {
 public:
  Scratch(int64_t row_count, int64_t column_count);
  Scratch(Scratch&&) = default;
  ~Scratch();

  /// `source` may have any strides.
  static Scratch copy_of(Matrix source);

 private:
  struct alignas(kLine * sizeof(float)) Line {
    float values[kLine];
  };
  struct Block {
    std::unique_ptr<Line[]> lines;
    int64_t count = 0;
  };

  static thread_local std::vector<Block> spare_;
  Block block_;
};

}  // namespace pleat::ops::cpu
