#pragma once

// Layers on tiles, which all threads share. `backward` adds to the gradients of the parameters that
// need one, and `gradient` returns them once every tile is done.

#include "ops/cpu/tiles.h"
#include "ops/linear.h"

namespace pleat::ops::cpu {

inline bool needs_gradient(const Tensor& tensor) {
  return tensor.defined() && tensor.requires_grad();
}

class Norm {
 public:
  explicit Norm(const Affine& parameters);

  void apply(Matrix out, Matrix in) const;
  Scratch operator()(Matrix in) const;

  /// in_gradient = addend + the gradient of `in`.
  void backward(Matrix in_gradient, Matrix upstream, Matrix in, Matrix addend = {});
  Affine gradient() { return {weight_sum_.total(), bias_sum_.total()}; }

 private:
  NormParameters values() const;

  Affine parameters_;
  Sum weight_sum_;
  Sum bias_sum_;
};

class Dense {
 public:
  explicit Dense(const Affine& parameters);

  int64_t outputs() const { return parameters_.weight.size(0); }

  void apply(Matrix out, Matrix in) const;
  Scratch operator()(Matrix in) const;
  /// The sigmoid of the output.
  Scratch gates(Matrix in) const;

  /// in_gradient = addend + the gradient of `in`, which it may overwrite. It may also be empty.
  void backward(Matrix in_gradient, Matrix upstream, Matrix in, Matrix addend = {});
  /// Returns the gradient of `in`.
  Scratch backward(Matrix upstream, Matrix in);
  Affine gradient() { return {weight_sum_.total(), bias_sum_.total()}; }

 private:
  Affine parameters_;
  Tensor transposed_;  ///< [in, out]
  Tensor bias_;        ///< Contiguous, or undefined
  Sum weight_sum_;
  Sum bias_sum_;
};

/// A new tile with in ∘ factors, as `scale` takes them.
Scratch scaled(Matrix in, Matrix factors);

}  // namespace pleat::ops::cpu
