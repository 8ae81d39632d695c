// Vector helpers. Highway includes this once for each instruction set.

#if defined(PLEAT_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PLEAT_VECTOR_INL_H
#undef PLEAT_VECTOR_INL_H
#else
#define PLEAT_VECTOR_INL_H
#endif

#include <numbers>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "ops/cpu/simd/matrix.h"

/// Marks a lambda that handles vectors.
#undef PLEAT_INLINE
#define PLEAT_INLINE HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace pleat::ops::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, kLine> kFloats;
inline constexpr int64_t kLanes = hn::MaxLanes(kFloats);
using Vector = hn::Vec<decltype(kFloats)>;

HWY_INLINE Vector splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vector load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void store(float* to, Vector values) { hn::StoreU(values, kFloats, to); }
HWY_INLINE float total(Vector values) { return hn::ReduceSum(kFloats, values); }

/// A whole vector's place in a row.
struct Whole {
  int64_t column;

  HWY_INLINE Vector load(const float* row) const { return hn::LoadU(kFloats, row + column); }
  HWY_INLINE void store(float* row, Vector values) const {
    hn::StoreU(values, kFloats, row + column);
  }
  HWY_INLINE static Vector keep(Vector values) { return values; }
};

/// The end of a row. Lanes beyond it load as 0, and `keep` clears them.
struct Tail {
  int64_t column;
  size_t count;

  HWY_INLINE Vector load(const float* row) const { return hn::LoadN(kFloats, row + column, count); }
  HWY_INLINE void store(float* row, Vector values) const {
    hn::StoreN(values, kFloats, row + column, count);
  }
  HWY_INLINE Vector keep(Vector values) const {
    return hn::IfThenElseZero(hn::FirstN(kFloats, count), values);
  }
};

/// Calls `visit` with each Whole of a row, and then with its Tail.
template <typename Visit>
HWY_INLINE void for_each_vector(int64_t columns, const Visit& visit) {
  int64_t column = 0;
  for (; column + kLanes <= columns; column += kLanes) {
    visit(Whole{column});
  }
  if (column < columns) {
    visit(Tail{column, static_cast<size_t>(columns - column)});
  }
}

HWY_INLINE Vector logarithm(Vector x) { return hn::Log(kFloats, x); }

/// Below minus this, `exponential` gives 0, so that no product with it is denormal and slow.
inline constexpr float kExponentLimit = 40;

/// eˣ for x up to kExponentLimit, as 2ⁿ times a minimax polynomial (error 1e-7) for the rest.
HWY_INLINE Vector exponential(Vector x) {
  const Vector rounder = splat(0x1.8p23F);  // Adding it leaves n in the lowest bits.
  const Vector log2e = splat(std::numbers::log2e_v<float>);
  const Vector shifted = hn::MulAdd(x, log2e, rounder);
  const Vector rest = hn::MulAdd(x, log2e, rounder - shifted);

  Vector power = splat(0.00132647272F);
  power = hn::MulAdd(power, rest, splat(0.00967151281F));
  power = hn::MulAdd(power, rest, splat(0.0555073374F));
  power = hn::MulAdd(power, rest, splat(0.240222421F));
  power = hn::MulAdd(power, rest, splat(0.693146978F));
  power = hn::MulAdd(power, rest, splat(1));

  const hn::RebindToSigned<decltype(kFloats)> integers;
  const auto bits =
      hn::BitCast(integers, power) + hn::ShiftLeft<23>(hn::BitCast(integers, shifted));
  return hn::IfThenZeroElse(x < splat(-kExponentLimit), hn::BitCast(kFloats, bits));
}

}  // namespace pleat::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
