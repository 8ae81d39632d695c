#pragma once

#include "ops/cuda/kernels/matrix.h"

/// The stages of triangle multiplication before and after the batched product. A token is a pair of
/// residues, and a plane holds one channel of all tokens.
namespace pleat::ops::cuda::kernels {

/// The number of residues is a multiple of this.
inline constexpr int kTriangleResidues = 16;

/// The tokens whose gradients are summed into one row of `sums`.
inline constexpr int kTriangleSummedTokens = 16;

constexpr bool is_triangle_width(int64_t channels) {
  return channels == 32 || channels == 64 || channels == 128;
}

/// The order in which the projections, each of one width, are stacked.
enum TriangleProjection {
  kLeft,
  kRight,
  kLeftGate,
  kRightGate,
  kOutputGate,
  kOutput,
  kProjections
};

struct TriangleWeights {
  Matrix weights;     ///< [projection × channel, channel]
  const float* bias;  ///< [projection × channel]
};

struct TriangleGradients {
  Matrix projections;  ///< [token, projection × channel]
  /// [token / kTriangleSummedTokens, (projection + 2) × channel]: the gradients of the biases, then
  /// those of the scale and the offset of the product's LayerNorm. The caller adds up the rows.
  float* sums;
};

/// normed = LayerNorm(input); planes = mask × sigmoid(gate(normed)) × projection(normed).
struct TriangleInput {
  Matrix input;  ///< [token, channel], like normed
  Norm norm;
  TriangleWeights weights;
  const float* mask;  ///< [token]
  Matrix normed;
  Matrix planes;  ///< [2 × channel, token]: left, then right
};

/// Writes the gradients of the left and right projections and their gates.
struct TriangleInputBackward {
  Matrix normed;
  TriangleWeights weights;
  const float* mask;
  Matrix planes_gradient;
  TriangleGradients gradients;
};

/// update = dropout × sigmoid(gate(normed)) × projection(LayerNorm(product)).
struct TriangleUpdate {
  Matrix product;  ///< [channel, token]
  Norm norm;
  Matrix normed;
  TriangleWeights weights;
  Matrix dropout;  ///< [residue, channel]; may be absent
};

/// output = input + update.
struct TriangleOutput {
  TriangleUpdate update;
  Matrix input;
  Matrix output;
};

/// Writes the gradients of the output projection, its gate and the product.
struct TriangleOutputBackward {
  TriangleUpdate update;
  Matrix output_gradient;
  Matrix normed_product;    ///< [token, channel]: recomputed here, for the weights' gradient
  Matrix product_gradient;  ///< [channel, token]
  TriangleGradients gradients;
};

void launch(const TriangleInput& arguments);
void launch(const TriangleInputBackward& arguments);
void launch(const TriangleOutput& arguments);
void launch(const TriangleOutputBackward& arguments);

}  // namespace pleat::ops::cuda::kernels
