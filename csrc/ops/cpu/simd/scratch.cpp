#include "ops/cpu/simd/scratch.h"

#include "ops/cpu/simd/primitives.h"

namespace pleat::ops::cpu {

thread_local std::vector<Scratch::Block> Scratch::spare_;

Scratch::Scratch(int64_t row_count, int64_t column_count)
    : Matrix{nullptr, row_count, column_count, padded_stride(column_count)} {
  if (!spare_.empty()) {
    block_ = std::move(spare_.back());
    spare_.pop_back();
  }
  if (const int64_t lines = rows * row_stride / kLine; block_.count < lines) {
    block_ = {std::make_unique_for_overwrite<Line[]>(lines), lines};
  }
  data = reinterpret_cast<float*>(block_.lines.get());
}

Scratch::~Scratch() {
  if (block_.lines) {
    spare_.push_back(std::move(block_));
  }
}

Scratch Scratch::copy_of(Matrix source) {
  Scratch result(source.rows, source.columns);
  copy(result, source);
  return result;
}

}  // namespace pleat::ops::cpu
