#pragma once

// The vector code that the kernels are made of. Each function runs on one thread, on the widest
// instruction set that the processor has. Results come first among the arguments. Matrices have
// unit column stride unless a comment frees them, and an `addend` may be empty or the result
// itself.

#include "ops/cpu/simd/matrix.h"

namespace pleat::ops::cpu {

/// out = addend + left · right. `left` and `right` may have any strides.
void multiply(Matrix out, Matrix left, Matrix right, Matrix addend = {});

/// Either side may have any strides.
void copy(Matrix out, Matrix in);

void zero(Matrix out);

/// out = addend + in ∘ factors. `factors` may be empty, or one column that scales whole rows.
void scale(Matrix out, Matrix in, Matrix factors, Matrix addend = {});

inline void add(Matrix out, Matrix left, Matrix right) { scale(out, left, {}, right); }

/// Adds every row of `in` to `sums`.
void add_rows(float* sums, Matrix in);

void relu(Matrix values);
void relu_backward(Matrix gradient, Matrix activated);

void sigmoid(Matrix values);

/// For gated = gates ∘ values, where the gates are sigmoids or 0: turns the gradient of `gated`
/// into that of the values, and `gates` into the gradient of their logits.
void gate_backward(Matrix gradient, Matrix gates, Matrix gated);

/// A LayerNorm's parameters, or their gradients.
struct NormParameters {
  float* weight;
  float* bias;
};

void layer_norm(Matrix out, Matrix in, NormParameters parameters, float epsilon);

/// in_gradient = addend + the gradient of `in`, which may overwrite `upstream`. Adds to `sums`.
void layer_norm_backward(Matrix in_gradient, NormParameters sums, Matrix upstream, Matrix in,
                         NormParameters parameters, float epsilon, Matrix addend);

/// Queries whose logits are computed together.
inline constexpr int64_t kQueryTile = 64;

/// One head of attention, or its gradients.
struct Head {
  Matrix query;     ///< [query, channel]
  Matrix key;       ///< [key, channel]
  Matrix value;     ///< [key, channel]
  Matrix bias;      ///< [query tile × key, query in the tile], in whole lines; or empty
  Matrix attended;  ///< [query, channel]
};

/// Fills `head.attended` and each query's log-sum-exp. `key_mask` is a column with any stride.
void attend(const Head& head, float* log_sums, Matrix key_mask);

/// From `gradient.attended`, fills the gradients of query, key and value and adds to the bias's.
void attend_backward(const Head& gradient, const Head& head, const float* log_sums,
                     Matrix key_mask);

}  // namespace pleat::ops::cpu
