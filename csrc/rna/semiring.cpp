// The vector kernels of folding. accumulate() keeps four vectors of the output in registers while
// it passes over all taps, so each tap costs one load and one or two operations a vector.

#include "rna/semiring.h"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rna/semiring.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pleat::rna::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kVectors = 4;

/// Floats are MinPlus's, and doubles SumProduct's.
template <typename Vector>
HWY_INLINE Vector times_plus(Vector weight, Vector value, Vector sum) {
  if constexpr (std::is_same_v<hn::TFromV<Vector>, float>) {
    return hn::Min(hn::Add(weight, value), sum);
  } else {
    return hn::MulAdd(weight, value, sum);
  }
}

template <typename Value>
HWY_INLINE void accumulate(Value* out, size_t count, std::span<const Tap<Value>> taps) {
  const hn::CappedTag<Value, kOverrun / kVectors> tag;
  const size_t lanes = hn::Lanes(tag);
  for (size_t j = 0; j < count; j += kVectors * lanes) {
    const auto left = [&](size_t vector) { return count - std::min(count, j + vector * lanes); };
    auto sum0 = hn::LoadN(tag, out + j, left(0));
    auto sum1 = hn::LoadN(tag, out + j + lanes, left(1));
    auto sum2 = hn::LoadN(tag, out + j + 2 * lanes, left(2));
    auto sum3 = hn::LoadN(tag, out + j + 3 * lanes, left(3));
    for (const Tap<Value>& tap : taps) {
      const auto weight = hn::Set(tag, tap.weight);
      sum0 = times_plus(weight, hn::LoadU(tag, tap.row + j), sum0);
      sum1 = times_plus(weight, hn::LoadU(tag, tap.row + j + lanes), sum1);
      sum2 = times_plus(weight, hn::LoadU(tag, tap.row + j + 2 * lanes), sum2);
      sum3 = times_plus(weight, hn::LoadU(tag, tap.row + j + 3 * lanes), sum3);
    }
    hn::StoreN(sum0, tag, out + j, left(0));
    hn::StoreN(sum1, tag, out + j + lanes, left(1));
    hn::StoreN(sum2, tag, out + j + 2 * lanes, left(2));
    hn::StoreN(sum3, tag, out + j + 3 * lanes, left(3));
  }
}

void accumulate_least(float* out, size_t count, std::span<const Tap<float>> taps) {
  accumulate(out, count, taps);
}

void accumulate_sum(double* out, size_t count, std::span<const Tap<double>> taps) {
  accumulate(out, count, taps);
}

double dot_product(const double* a, const double* b, size_t count) {
  const hn::ScalableTag<double> tag;
  const size_t lanes = hn::Lanes(tag);
  auto even = hn::Zero(tag);
  auto odd = hn::Zero(tag);
  size_t j = 0;
  for (; j + 2 * lanes <= count; j += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(tag, a + j), hn::LoadU(tag, b + j), even);
    odd = hn::MulAdd(hn::LoadU(tag, a + j + lanes), hn::LoadU(tag, b + j + lanes), odd);
  }
  for (; j < count; j += lanes) {
    even = hn::MulAdd(hn::LoadN(tag, a + j, count - j), hn::LoadN(tag, b + j, count - j), even);
  }
  return hn::ReduceSum(tag, hn::Add(even, odd));
}

}  // namespace
}  // namespace pleat::rna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pleat::rna {

HWY_EXPORT(accumulate_least);
HWY_EXPORT(accumulate_sum);
HWY_EXPORT(dot_product);

void MinPlus::accumulate(Value* out, int count, std::span<const Tap<Value>> taps) {
  HWY_DYNAMIC_DISPATCH(accumulate_least)(out, count, taps);
}

template <typename Number>
void SumProduct<Number>::accumulate(Value* out, int count, std::span<const Tap<Value>> taps) {
  if constexpr (std::is_same_v<Value, double>) {
    HWY_DYNAMIC_DISPATCH(accumulate_sum)(out, count, taps);
  } else {
    for (int j = 0; j < count; ++j) {
      Value sum = out[j];
      for (const Tap<Value>& tap : taps) {
        sum += tap.weight * tap.row[j];
      }
      out[j] = sum;
    }
  }
}

template <typename Number>
Number SumProduct<Number>::dot(const Value* a, const Value* b, int count) {
  if constexpr (std::is_same_v<Value, double>) {
    return HWY_DYNAMIC_DISPATCH(dot_product)(a, b, count);
  } else {
    return std::inner_product(a, a + count, b, Value{0});
  }
}

template struct SumProduct<double>;
template struct SumProduct<long double>;

}  // namespace pleat::rna
#endif
