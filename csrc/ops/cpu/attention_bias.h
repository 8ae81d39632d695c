#pragma once

#include "ops/cpu/tiles.h"

namespace pleat::ops::cpu {

/// An attention bias, and its gradient, in the layout of Head::bias: each tile of queries reads
/// one run of memory.
class AttentionBias {
 public:
  /// `bias` is [batch or 1, head, query, key] with any strides, or undefined.
  explicit AttentionBias(const Tensor& bias, bool with_gradient = false);

  Matrix values(int64_t batch, int64_t head) const {
    return planes_(batches_ == 1 ? 0 : batch, head);
  }

  /// Where this thread adds the gradient of `values`. Empty without a gradient.
  Matrix sums(int64_t batch, int64_t head);

  /// Writes the summed gradient to a tensor of the bias's shape, with any strides.
  void store_gradient(const Tensor& gradient);

 private:
  int64_t batches_ = 0;
  int64_t heads_ = 0;
  Tensor tiled_;
  Matrices planes_{Tensor()};
  std::vector<Sum> sums_;
};

}  // namespace pleat::ops::cpu
