#pragma once

#include <algorithm>

#include "ops/cuda/kernels/matrix.h"

/// Kernels that treat each row of a [token, channel] matrix on its own. The backward ones also sum
/// columns, for the gradients of biases: each group of rows writes one row of `sums`, which the
/// caller adds up.
namespace pleat::ops::cuda::kernels {

/// The widest row that a LayerNorm takes: a vector for each lane of a warp.
inline constexpr int kWidestNorm = 256;

constexpr int row_groups(int rows) { return std::min(divide_up(rows, 64), 1024); }

/// output = LayerNorm(input).
struct Normalize {
  Matrix input;
  Norm norm;
  Matrix output;
};

struct NormalizeBackward {
  Matrix input;
  Norm norm;
  Matrix output_gradient;
  Matrix skip_gradient;  ///< What a residual connection adds to the result; may be absent
  Matrix input_gradient;
  float* sums;  ///< [2, group, channel]: the gradients of the scale and the offset
};

/// output = sigmoid(gate + bias) × value.
struct Gate {
  Matrix gate;
  const float* bias;
  Matrix value;
  Matrix output;
};

struct GateBackward {
  Matrix gate;
  const float* bias;
  Matrix value;
  Matrix output_gradient;
  Matrix gate_gradient;
  Matrix value_gradient;
  float* sums;  ///< [group, channel]: the gradient of the bias
};

/// Token t is scaled by row (t / run) % factors.rows. The factors may be absent.
struct Dropout {
  Matrix factors;
  int run;
};

/// output = input + dropout × (update + bias).
struct Residual {
  Matrix input;
  Matrix update;
  const float* bias;
  Dropout dropout;
  Matrix output;
};

struct ResidualBackward {
  Matrix output_gradient;
  Dropout dropout;
  Matrix update_gradient;  ///< Written only with dropout, without which it is output_gradient
  float* sums;             ///< [group, channel]: the gradient of the bias
};

/// The gradient of output = relu(input + bias).
struct ReluBackward {
  Matrix output;
  Matrix output_gradient;
  Matrix input_gradient;
  float* sums;  ///< [group, channel]: the gradient of the bias
};

void launch(const Normalize& arguments);
void launch(const NormalizeBackward& arguments);
void launch(const Gate& arguments);
void launch(const GateBackward& arguments);
void launch(const Residual& arguments);
void launch(const ResidualBackward& arguments);
void launch(const ReluBackward& arguments);

}  // namespace pleat::ops::cuda::kernels
