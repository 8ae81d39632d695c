#pragma once

#include <algorithm>
#include <cstdint>

namespace pleat::ops::cpu {

/// Floats in a cache line, and in the widest vector.
inline constexpr int64_t kLine = 16;

constexpr int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }
constexpr int64_t round_up(int64_t count, int64_t size) { return divide_up(count, size) * size; }

/// Consecutive indices.
struct Span {
  int64_t first;
  int64_t count;

  int64_t end() const { return first + count; }
};

/// Calls `visit` with the spans of at most `size` that cover `whole`.
void for_each_span(Span whole, int64_t size, const auto& visit) {
  for (int64_t first = whole.first; first < whole.end(); first += size) {
    visit(Span{first, std::min(size, whole.end() - first)});
  }
}

/// A strided view of floats. An empty one stands for an argument that is absent, and so do its
/// parts.
struct Matrix {
  float* data = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 1;

  explicit operator bool() const { return data != nullptr; }

  float* row(int64_t index) const { return data + index * row_stride; }
  float& operator()(int64_t index, int64_t column) const {
    return row(index)[column * column_stride];
  }

  Matrix t() const { return {data, columns, rows, column_stride, row_stride}; }

  Matrix rows_in(Span span) const {
    return {row(span.first), span.count, columns, row_stride, column_stride};
  }
  Matrix columns_in(Span span) const { return data ? t().rows_in(span).t() : Matrix{}; }
  Matrix top(int64_t count) const { return rows_in({0, count}); }

  /// The first row, folded into rows of `width`.
  Matrix folded(int64_t width) const { return {data, columns / width, width, width}; }
};

}  // namespace pleat::ops::cpu
