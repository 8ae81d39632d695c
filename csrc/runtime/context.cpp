#include "runtime/context.h"

#include <ATen/Parallel.h>

namespace pleat {
namespace {

/// A 32-bit integer hash, written once for numbers and for int64 tensors. No product overflows.
template <typename Integer>
Integer scramble(Integer value) {
  constexpr int64_t kLow32 = 0xffffffff;
  constexpr int64_t kMultiplier = 0x45d9f3b;
  const auto fold = [](const Integer& x) {
    if constexpr (std::is_same_v<Integer, Tensor>) {
      return x ^ x.bitwise_right_shift(16);
    } else {
      return x ^ (x >> 16);
    }
  };
  value = (fold(value & kLow32) * kMultiplier) & kLow32;
  return fold((fold(value) * kMultiplier) & kLow32);
}

int64_t non_negative(Seed seed) { return static_cast<int64_t>(seed.value() >> 2); }

}  // namespace

Tensor Context::dropout_factors(std::string_view name, double rate, torch::IntArrayRef shape,
                                const Tensor& like) const {
  if (!dropout_seed.defined() || rate == 0) {
    return {};
  }
  const auto threshold = static_cast<int64_t>(rate * 0x1p32);
  const auto is_kept = [&](const auto& index, const auto& stream) {
    return scramble(scramble(index) ^ scramble(stream)) >= threshold;
  };
  const int64_t count = c10::multiply_integers(shape);
  const int64_t place = non_negative(site.at(name));
  const double factor = 1 / (1 - rate);
  if (!like.is_cpu() || kernels != Kernels::kFused) {
    const Tensor kept = is_kept(torch::arange(count, dropout_seed.options()), dropout_seed + place);
    return kept.view(shape).to(like.scalar_type()).mul_(factor);
  }
  constexpr int64_t kElementsPerThread = 1 << 13;
  const Tensor kept = torch::empty(shape);
  const int64_t stream = dropout_seed.item<int64_t>() + place;
  at::parallel_for(0, count, kElementsPerThread,
                   [&, flags = kept.data_ptr<float>()](int64_t begin, int64_t end) {
                     for (int64_t index = begin; index < end; ++index) {
                       flags[index] = is_kept(index, stream) ? 1 : 0;
                     }
                   });
  return kept.to(like.scalar_type()).mul_(factor);
}

Tensor Context::dropout(std::string_view name, double rate, const Tensor& input) const {
  const Tensor factors = dropout_factors(name, rate, input.sizes(), input);
  return factors.defined() ? input * factors : input;
}

Tensor seed_tensor(Seed seed) { return torch::scalar_tensor(non_negative(seed), torch::kInt64); }

}  // namespace pleat
