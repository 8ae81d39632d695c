#pragma once

#include "base/random.h"
#include "runtime/tensor.h"

namespace pleat {

/// Which implementation of the operations in ops/ runs.
enum class Kernels {
  kReference,  ///< LibTorch's own kernels.
  kFused,      ///< Pleat's, wherever there is one for the device, type and shape.
};

/// How a forward pass is executed. Modules hand it down, and state only the mathematics.
struct Context {
  Kernels kernels = Kernels::kFused;
  /// The type of the trunk's activations. Weights, geometry, heads and losses keep their own.
  torch::Dtype dtype = torch::kFloat32;
  /// The bytes of activations that blocks may still keep for the backward pass; once they are
  /// spent, blocks are recomputed. Without it, all are kept.
  int64_t* activation_budget = nullptr;
  /// The sample's seed as an int64 scalar on the device, where a captured CUDA graph can be given
  /// a new one. Without it there is no dropout.
  Tensor dropout_seed;
  /// The place in the network: recycle, stack, block.
  Seed site{};

  Context at(const auto& place) const {
    Context inner = *this;
    inner.site = site.at(place);
    return inner;
  }
};

/// Two of these can be added without overflow.
inline int64_t non_negative(Seed seed) { return static_cast<int64_t>(seed.value() >> 2); }

/// A seed in the form of Context::dropout_seed.
inline Tensor seed_tensor(Seed seed) {
  return torch::scalar_tensor(non_negative(seed), torch::kInt64);
}

}  // namespace pleat
