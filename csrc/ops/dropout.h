#pragma once

#include <string_view>

#include "runtime/context.h"

namespace pleat::ops {

/// Factors of 0 or 1 / (1 - rate), on the device of `seed`. Every back end draws the same ones.
struct DropoutFactors {
  Tensor seed;  ///< As Context::dropout_seed
  int64_t site;
  double rate;
  torch::IntArrayRef shape;
  torch::Dtype dtype;

  double factor() const { return 1 / (1 - rate); }
  int64_t threshold() const { return static_cast<int64_t>(rate * 0x1p32); }
};

Tensor run(const DropoutFactors& op, Kernels kernels);

/// Factors in the type of `like`, which depend only on the sample, the site and `name`. Undefined
/// when there is nothing to drop.
inline Tensor dropout_factors(std::string_view name, double rate, torch::IntArrayRef shape,
                              const Tensor& like, const Context& context) {
  if (!context.dropout_seed.defined() || rate == 0) {
    return {};
  }
  const int64_t site = non_negative(context.site.at(name));
  return run(DropoutFactors{context.dropout_seed, site, rate, shape, like.scalar_type()},
             context.kernels);
}

/// `input` with each element dropped on its own.
inline Tensor dropout(std::string_view name, double rate, const Tensor& input,
                      const Context& context) {
  const Tensor factors = dropout_factors(name, rate, input.sizes(), input, context);
  return factors.defined() ? input * factors : input;
}

}  // namespace pleat::ops
