#pragma once

#include "ops/linear.h"

namespace pleat::ops {

enum class Edges {
  kOutgoing,  ///< product(i, j) = Σₖ left(i, k) right(j, k)
  kIncoming,  ///< product(i, j) = Σₖ left(k, j) right(k, i), as in DeepMind's code
};

/// The whole triangular multiplicative update, with its dropout and residual (Jumper et al. 2021,
/// Algorithms 11 and 12).
struct TriangleMultiplication {
  Tensor input;  ///< [residue, residue, channel]
  Tensor mask;   ///< [residue, residue]
  Edges edges;
  Affine norm;
  Affine left;
  Affine left_gate;
  Affine right;
  Affine right_gate;
  Affine product_norm;
  Affine output;
  Affine output_gate;
  Tensor dropout;  ///< [residue, channel] factors that all rows share, or undefined
};

Tensor run(const TriangleMultiplication& op, Kernels kernels);

}  // namespace pleat::ops
