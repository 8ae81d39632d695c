// The register-blocked matrix product. Highway includes this once for each instruction set.
//
// A tile of a few rows by a few vectors stays in registers for the whole depth. Each step loads
// vectors from one row of the right factor and broadcasts single elements of the left, which can
// therefore have any strides. The caller says how a sum starts and what becomes of it.

#if defined(PLEAT_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PLEAT_PRODUCT_INL_H
#undef PLEAT_PRODUCT_INL_H
#else
#define PLEAT_PRODUCT_INL_H
#endif

#include "ops/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pleat::ops::cpu::HWY_NAMESPACE {

/// The widest tile. With six rows it fills three quarters of the registers.
inline constexpr int kPanelVectors = HWY_REGISTERS / 8;
inline constexpr int64_t kPanelWidth = kPanelVectors * kLanes;

template <int kRows, int kVectors, typename Place, typename Start, typename Finish>
HWY_INLINE void product_tile(Matrix left, Matrix right, int64_t row, Place place,
                             const Start& start, const Finish& finish) {
  Place places[kVectors];
  Vector sums[kRows][kVectors];
  HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
    places[v] = place;
    places[v].column += v * kLanes;
  }
  HWY_UNROLL(8) for (int r = 0; r < kRows; ++r) {
    HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) { sums[r][v] = start(row + r, places[v]); }
  }

  const float* factors[kRows];
  HWY_UNROLL(8) for (int r = 0; r < kRows; ++r) {
    factors[r] = left.row(row + r);
    // Keeps the compiler from deriving each address from the last, in a chain that sets the pace.
    asm("" : "+r"(factors[r]));
  }
  for (int64_t step = 0; step < right.rows; ++step) {
    Vector loaded[kVectors];
    HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
      loaded[v] = places[v].load(right.row(step));
    }
    HWY_UNROLL(8) for (int r = 0; r < kRows; ++r) {
      const Vector factor = splat(factors[r][step * left.column_stride]);
      HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::MulAdd(factor, loaded[v], sums[r][v]);
      }
    }
  }

  HWY_UNROLL(8) for (int r = 0; r < kRows; ++r) {
    HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) { finish(row + r, places[v], sums[r][v]); }
  }
}

/// All rows of the `kVectors` vectors from `place` on.
template <int kVectors, typename Place, typename Start, typename Finish>
HWY_NOINLINE void product_panel(Matrix left, Matrix right, Place place, Start start,
                                Finish finish) {
  constexpr int kRows = 2 * kVectors <= kPanelVectors ? 8 : 6;
  int64_t row = 0;
  // Four rows and four are faster than six and two.
  for (; row + kRows <= left.rows && row + kRows + 2 != left.rows; row += kRows) {
    product_tile<kRows, kVectors>(left, right, row, place, start, finish);
  }
  for (; row + 4 <= left.rows; row += 4) {
    product_tile<4, kVectors>(left, right, row, place, start, finish);
  }
  for (; row + 2 <= left.rows; row += 2) {
    product_tile<2, kVectors>(left, right, row, place, start, finish);
  }
  if (row < left.rows) {
    product_tile<1, kVectors>(left, right, row, place, start, finish);
  }
}

/// Calls `finish(row, place, start(row, place) + left · right)` for the whole vectors of the
/// product from `column` on.
template <int kVectors = kPanelVectors, typename Start, typename Finish>
HWY_INLINE void product(Matrix left, Matrix right, const Start& start, const Finish& finish,
                        int64_t column = 0) {
  for (; column + kVectors * kLanes <= right.columns; column += kVectors * kLanes) {
    product_panel<kVectors>(left, right, Whole{column}, start, finish);
  }
  if constexpr (kVectors > 1) {
    product<kVectors - 1>(left, right, start, finish, column);
  }
}

}  // namespace pleat::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
