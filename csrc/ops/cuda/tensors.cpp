#include "ops/cuda/tensors.h"

#include "ops/cuda/card.h"

namespace pleat::ops::cuda {
namespace {

using kernels::kVectorSize;

/// Kernels count tokens in 32 bits, with room to step past the end, and elements in 64.
constexpr int64_t kMostTokens = int64_t{1} << 30;

bool is_vectorized(const Tensor& tensor) {
  for (int64_t axis = 0; axis + 1 < tensor.dim(); ++axis) {
    if (tensor.size(axis) > 1 && tensor.stride(axis) % kVectorSize != 0) {
      return false;
    }
  }
  const auto address = reinterpret_cast<uintptr_t>(tensor.const_data_ptr());
  return tensor.scalar_type() == torch::kBFloat16 && tensor.stride(-1) == 1 &&
         tensor.size(-1) % kVectorSize == 0 &&
         address % (kVectorSize * sizeof(kernels::Bfloat16)) == 0;
}

void check_device(const Tensor& tensor) {
  TORCH_CHECK(runs_kernels(tensor.device()), "an argument is on the device ", tensor.device());
}

}  // namespace

bool suits_kernels(const Tensor& activations) {
  return runs_kernels(activations.device()) && activations.scalar_type() == torch::kBFloat16 &&
         activations.numel() > 0 && activations.size(-1) % kVectorSize == 0 &&
         activations.numel() / activations.size(-1) < kMostTokens;
}

Tensor vectorized(const Tensor& tensor) {
  if (!tensor.defined() || is_vectorized(tensor)) {
    return tensor;
  }
  return tensor.to(torch::kBFloat16, /*non_blocking=*/false, /*copy=*/true,
                   torch::MemoryFormat::Contiguous);
}

Tensor as_tokens(const Tensor& tensor) { return vectorized(tensor.reshape({-1, tensor.size(-1)})); }

Tensor as_floats(const Tensor& tensor) { return tensor.to(torch::kFloat32).contiguous(); }

Tensor allocate(torch::IntArrayRef shape, const Tensor& like) {
  return at::empty(shape, like.options());
}

Tensor allocate_floats(torch::IntArrayRef shape, const Tensor& like) {
  return at::empty(shape, like.options().dtype(torch::kFloat32));
}

kernels::Matrix matrix(const Tensor& tensor) {
  if (!tensor.defined()) {
    return {};
  }
  TORCH_INTERNAL_ASSERT(tensor.dim() == 2 && is_vectorized(tensor));
  check_device(tensor);
  return {.data = static_cast<kernels::Bfloat16*>(tensor.data_ptr()),
          .stride = tensor.size(0) > 1 ? tensor.stride(0) : 0,  // That of one row may be odd.
          .rows = static_cast<int>(tensor.size(0)),
          .columns = static_cast<int>(tensor.size(1))};
}

const float* floats(const Tensor& tensor, int64_t count) {
  TORCH_INTERNAL_ASSERT(tensor.is_contiguous());
  check_device(tensor);
  TORCH_CHECK(tensor.numel() == count, "expected ", count, " values, not ", tensor.sizes());
  return tensor.const_data_ptr<float>();
}

kernels::Norm norm_of(const Tensor& scale, const Tensor& offset, int64_t channels) {
  return {floats(scale, channels), floats(offset, channels), kLayerNormEpsilon};
}

Tensor weight_gradient(const Tensor& output_gradient, const Tensor& input) {
  return at::mm(output_gradient.t(), input, torch::kFloat32);
}

}  // namespace pleat::ops::cuda
