#pragma once

#include "ops/attention.h"
#include "ops/cuda/kernels/attention.h"
#include "ops/cuda/tensors.h"

namespace pleat::ops::cuda {

bool is_head_width(int64_t channels);

/// Where AttentionPass::backward writes. These, like its other tensors, are vectorized.
struct AttentionGradients {
  Tensor query;
  Tensor key;
  Tensor value;
};

/// One call of the attention kernels, outside autograd, and what its backward pass needs.
class AttentionPass {
 public:
  /// Writes the result to `output`, which has the shape of the queries. Any number of biases
  /// that divides that of the lines is taken in turn.
  AttentionPass(const Attention& op, const Tensor& output);

  /// From the first tensors of `saved`, which `tensors` gave.
  explicit AttentionPass(const variable_list& saved);
  variable_list tensors() const;

  /// Returns the float32 gradient of the bias, if asked to.
  Tensor backward(const Tensor& output_gradient, const AttentionGradients& gradients,
                  bool differentiate_bias) const;

 private:
  kernels::Attention arguments() const;

  Attention op_;  ///< With the bias and the mask in tiles
  Tensor output_;
  Tensor softmax_;
};

}  // namespace pleat::ops::cuda
