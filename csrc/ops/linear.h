#pragma once

#include "runtime/context.h"

/// Each operation is a struct of its arguments and a function that runs it. Its specification is
/// in reference/. Weights may be wider than the activations (float32 under bfloat16); results have
/// the activations' type, and masks hold 0 and 1 in any floating type.
namespace pleat::ops {

inline constexpr double kLayerNormEpsilon = 1e-5;

/// The parameters of a linear layer (weight: [out, in]; bias: [out] or undefined), or the scale and
/// offset of a LayerNorm (both [channel]).
struct Affine {
  Tensor weight;
  Tensor bias;
};

/// A LayerNorm, a linear layer, or the first and then the second: either may be left undefined.
struct Linear {
  Tensor input;  ///< [..., channel]
  Affine norm;
  Affine projection;
};

Tensor run(const Linear& op, Kernels kernels);

}  // namespace pleat::ops
