// Matrix products and copies between strided views.

#include "ops/cpu/simd/primitives.h"
#include "ops/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/simd/product.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include "ops/cpu/simd/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pleat::ops::cpu::HWY_NAMESPACE {
namespace {

/// Transposes a square of at most one vector each way, by repeated perfect shuffles.
template <bool kWhole, typename Tag>
HWY_INLINE void transpose_square(Tag tag, Matrix out, Matrix in) {
  constexpr int kSize = hn::MaxLanes(Tag());
  hn::Vec<Tag> rows[kSize];
  HWY_UNROLL(16) for (int i = 0; i < kSize; ++i) {
    if constexpr (kWhole) {
      rows[i] = hn::LoadU(tag, in.row(i));
    } else {
      rows[i] = i < in.rows ? hn::LoadN(tag, in.row(i), in.columns) : hn::Zero(tag);
    }
  }
  HWY_UNROLL(4) for (int round = 1; round < kSize; round *= 2) {
    hn::Vec<Tag> shuffled[kSize];
    HWY_UNROLL(8) for (int64_t i = 0; i < kSize / 2; ++i) {
      shuffled[2 * i] = hn::InterleaveWholeLower(tag, rows[i], rows[i + kSize / 2]);
      shuffled[2 * i + 1] = hn::InterleaveWholeUpper(tag, rows[i], rows[i + kSize / 2]);
    }
    HWY_UNROLL(16) for (int i = 0; i < kSize; ++i) { rows[i] = shuffled[i]; }
  }
  HWY_UNROLL(16) for (int i = 0; i < kSize; ++i) {
    if constexpr (kWhole) {
      hn::StoreU(rows[i], tag, out.row(i));
    } else if (i < out.rows) {
      hn::StoreN(rows[i], tag, out.row(i), out.columns);
    }
  }
}

template <typename Tag>
void transpose(Tag tag, Matrix out, Matrix in) {
  constexpr int64_t kSize = hn::MaxLanes(Tag());
  for (int64_t row = 0; row < in.rows; row += kSize) {
    for (int64_t column = 0; column < in.columns; column += kSize) {
      const int64_t rows = std::min(kSize, in.rows - row);
      const int64_t columns = std::min(kSize, in.columns - column);
      const Matrix from{in.row(row) + column, rows, columns, in.row_stride};
      const Matrix to{out.row(column) + row, columns, rows, out.row_stride};
      if (rows == kSize && columns == kSize) {
        transpose_square<true>(tag, to, from);
      } else {
        transpose_square<false>(tag, to, from);
      }
    }
  }
}

void copy_elements(Matrix out, Matrix in) {
  if (out.column_stride + in.column_stride > out.row_stride + in.row_stride) {
    out = out.t();
    in = in.t();
  }
  for (int64_t row = 0; row < out.rows; ++row) {
    HWY_UNROLL(4) for (int64_t column = 0; column < out.columns; ++column) {
      out(row, column) = in(row, column);
    }
  }
}

void copy(Matrix out, Matrix in) {
  constexpr int kNarrow = 8;
  if (out.column_stride != 1) {
    out = out.t();
    in = in.t();
  }
  if (out.column_stride == 1 && in.column_stride == 1) {
    for (int64_t row = 0; row < out.rows; ++row) {
      for_each_vector(out.columns,
                      [&](auto at) PLEAT_INLINE { at.store(out.row(row), at.load(in.row(row))); });
    }
  } else if (out.column_stride != 1 || in.row_stride != 1) {
    copy_elements(out, in);
  } else if (std::min(out.rows, out.columns) <= kNarrow) {
    transpose(hn::CappedTag<float, kNarrow>(), out, in.t());
  } else {
    transpose(kFloats, out, in.t());
  }
}

/// At most one panel of columns.
void multiply_panel(Matrix out, Matrix left, Matrix right, Matrix addend) {
  HWY_ALIGN static float zeros[kPanelWidth] = {};
  if (!addend) {
    addend = {zeros};
  }
  const auto start = [=](int64_t row, auto at) PLEAT_INLINE { return at.load(addend.row(row)); };
  const auto finish = [=](int64_t row, auto at, Vector sum)
                          PLEAT_INLINE { at.store(out.row(row), sum); };
  product(left, right, start, finish);
  if (const int64_t rest = out.columns % kLanes; rest > 0) {
    product_panel<1>(left, right, Tail{out.columns - rest, static_cast<size_t>(rest)}, start,
                     finish);
  }
}

/// The right factor is read in place: tiles run at their peak from the second-level cache.
void multiply(Matrix out, Matrix left, Matrix right, Matrix addend) {
  constexpr int64_t kDepth = 256;
  HWY_ALIGN float transposed[kDepth * kPanelWidth];
  for_each_span({0, right.rows}, kDepth, [&](Span depth) {
    for_each_span({0, out.columns}, kPanelWidth, [&](Span columns) {
      Matrix panel = right.rows_in(depth).columns_in(columns);
      if (panel.column_stride != 1) {
        const Matrix compact{transposed, depth.count, columns.count,
                             round_up(columns.count, kLanes)};
        HWY_NAMESPACE::copy(compact, panel);
        panel = compact;
      }
      multiply_panel(out.columns_in(columns), left.columns_in(depth), panel,
                     (depth.first == 0 ? addend : out).columns_in(columns));
    });
  });
}

}  // namespace
}  // namespace pleat::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pleat::ops::cpu {

HWY_EXPORT(copy);
HWY_EXPORT(multiply);

void copy(Matrix out, Matrix in) { HWY_DYNAMIC_DISPATCH(copy)(out, in); }

void multiply(Matrix out, Matrix left, Matrix right, Matrix addend) {
  HWY_DYNAMIC_DISPATCH(multiply)(out, left, right, addend);
}

}  // namespace pleat::ops::cpu
#endif
