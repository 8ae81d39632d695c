#pragma once

#include "ops/cuda/tensors.h"

/// The differentiable pieces that operations are put together from. Activations are [token,
/// channel], as as_tokens gives them.
namespace pleat::ops::cuda {

bool can_normalize(const Tensor& input, const Affine& norm);

struct Normalized {
  Tensor normed;
  /// The input again. A residual connection that starts here has its gradient added by the
  /// LayerNorm's backward kernel, which saves a pass over memory.
  Tensor skip;
};

Normalized normalize(const Tensor& input, const Affine& norm);

struct NormGradients {
  Tensor input;
  Tensor scale;
  Tensor offset;
};

/// The backward pass of `normalize`. `skip_gradient` may be undefined.
NormGradients normalize_backward(const Tensor& input, const Affine& norm,
                                 const Tensor& normed_gradient, const Tensor& skip_gradient);

/// input × weightᵀ.
Tensor project(const Tensor& input, const Tensor& weight);

/// skip + factors × (update + bias). Token t takes row t / `run` of `factors`, cyclically, unless
/// those are undefined.
Tensor add_update(const Tensor& skip, const Tensor& update, const Tensor& bias,
                  const Tensor& factors = {}, int64_t run = 1);

/// Room for the partial column sums that a backward kernel makes: [plane × group, channel].
Tensor allocate_sums(const Tensor& tokens, int64_t planes = 1);

}  // namespace pleat::ops::cuda
