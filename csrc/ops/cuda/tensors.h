#pragma once

#include <optional>

#include <torch/csrc/autograd/custom_function.h>

#include "ops/cuda/kernels/matrix.h"
#include "ops/linear.h"

/// Between tensors and the kernels' arguments. Each `run` holds a device guard; in the backward
/// pass the autograd engine restores the device and the stream of the forward pass.
namespace pleat::ops::cuda {

using torch::autograd::AutogradContext;
using torch::autograd::Function;
using torch::autograd::variable_list;

/// A Function takes an argument that may be undefined only in this form.
using OptionalTensor = std::optional<Tensor>;

/// Whether `activations` are of a type, device and size that the kernels take, with a whole number
/// of vectors along the last dimension.
bool suits_kernels(const Tensor& activations);

/// `tensor` in bfloat16, copied if the kernels cannot read it in aligned vectors. An undefined
/// tensor stays so.
Tensor vectorized(const Tensor& tensor);

/// A [..., channel] tensor as a vectorized [token, channel] one.
Tensor as_tokens(const Tensor& tensor);

/// `tensor` as contiguous float32.
Tensor as_floats(const Tensor& tensor);

/// A new contiguous tensor with the type and device of `like`.
Tensor allocate(torch::IntArrayRef shape, const Tensor& like);
Tensor allocate_floats(torch::IntArrayRef shape, const Tensor& like);

/// Views of tensors that are already in the right form, and that the caller keeps alive.
kernels::Matrix matrix(const Tensor& tensor);
const float* floats(const Tensor& tensor, int64_t count);
kernels::Norm norm_of(const Tensor& scale, const Tensor& offset, int64_t channels);

/// The float32 gradient of the weight of a linear layer, summed over tokens by cuBLAS.
Tensor weight_gradient(const Tensor& output_gradient, const Tensor& input);

}  // namespace pleat::ops::cuda
