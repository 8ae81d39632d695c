#pragma once

#include "ops/linear.h"

namespace pleat::ops {

/// input + contract(relu(expand(LayerNorm(input)))) (Jumper et al. 2021, Algorithms 9 and 15).
struct Transition {
  Tensor input;  ///< [..., channel]
  Affine norm;
  Affine expand;
  Affine contract;
};

Tensor run(const Transition& op, Kernels kernels);

}  // namespace pleat::ops
