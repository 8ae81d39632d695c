#pragma once

#include "ops/linear.h"

namespace pleat::ops {

/// Added to the number of sequences that the mean divides by.
inline constexpr double kOuterProductEpsilon = 1e-3;

/// `pair` plus the projected mean over sequences of left ⊗ right (Jumper et al. 2021, Algorithm
/// 10).
struct OuterProductMean {
  Tensor input;  ///< The MSA: [sequence, residue, channel]
  Tensor mask;   ///< [sequence, residue]
  Tensor pair;   ///< [residue, residue, pair channel]
  Affine norm;
  Affine left;
  Affine right;
  Affine output;  ///< weight: [pair channel, left channel × right channel]
};

Tensor run(const OuterProductMean& op, Kernels kernels);

}  // namespace pleat::ops
