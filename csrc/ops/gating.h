#pragma once

#include "runtime/context.h"

namespace pleat::ops {

enum class Activation { kSigmoid, kSwish };

/// addend + activation(logits) ∘ values: a gate, a gated residual branch, the scale and offset of
/// an adaptive LayerNorm, or SwiGLU.
struct Gating {
  Tensor logits;  ///< The shape of `values`, or its last axes if samples share the gates
  Tensor values;  ///< [..., channel]
  Tensor addend;  ///< The shape of either; or undefined
  Activation activation = Activation::kSigmoid;
};

Tensor run(const Gating& op, Kernels kernels);

}  // namespace pleat::ops
