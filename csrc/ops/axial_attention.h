#pragma once

#include "ops/linear.h"

namespace pleat::ops {

/// The lines of a [row, column] grid within which attention runs.
enum class Axis { kRows, kColumns };

/// A whole gated self-attention layer over each row or column of a grid, with its LayerNorm,
/// dropout and residual (Jumper et al. 2021, Algorithms 7, 8, 13 and 14). Along columns it is the
/// row layer on the transposed grid, in which "length" counts rows.
struct AxialAttention {
  Tensor input;  ///< [row, column, channel]
  Tensor mask;   ///< [row, column]
  Axis axis;
  int64_t heads;
  Affine norm;
  Tensor query;  ///< [head × head channel, channel], like key and value
  Tensor key;
  Tensor value;
  Affine gate;
  Affine output;
  Tensor bias;             ///< [head, length, length], or undefined
  Tensor bias_projection;  ///< [head, channel]: takes the bias from a square input instead
  Tensor dropout;          ///< [length, channel] factors that all lines share, or undefined
};

Tensor run(const AxialAttention& op, Kernels kernels);

}  // namespace pleat::ops
