#pragma once

#include "runtime/context.h"

namespace pleat::ops {

/// left · right for each batch entry: [batch, row, column]. The inputs may have any strides.
struct BatchedProduct {
  Tensor left;   ///< [batch, row, inner]
  Tensor right;  ///< [batch, inner, column]
};

Tensor run(const BatchedProduct& op, Kernels kernels);

}  // namespace pleat::ops
