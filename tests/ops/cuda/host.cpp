// Lets the CUDA back end take CPU tensors.

#include <torch/library.h>

#include "ops/cuda/card.h"
#include "tests/ops/cuda/machine.h"

namespace pleat {
namespace {

/// LibTorch has a product with a wider result only for CUDA.
Tensor multiply_into(const Tensor& left, const Tensor& right, torch::Dtype result) {
  return at::mm(left.to(result), right.to(result));
}

TORCH_LIBRARY_IMPL(aten, CPU, library) { library.impl("mm.dtype", &multiply_into); }

}  // namespace

bool ops::cuda::runs_kernels(torch::Device device) { return device.is_cpu(); }

std::optional<std::string> testing::kernel_device() { return "cpu"; }

}  // namespace pleat
