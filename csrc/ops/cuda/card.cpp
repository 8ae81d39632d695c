#include "ops/cuda/card.h"

#include <ATen/cuda/CUDAContextLight.h>
#include <c10/cuda/CUDAStream.h>

#include "ops/cuda/kernels/matrix.h"

namespace pleat::ops::cuda {

bool runs_kernels(torch::Device device) {
  return device.is_cuda() && at::cuda::getDeviceProperties(device.index())->major >= 8;
}

void* kernels::current_stream() { return c10::cuda::getCurrentCUDAStream().stream(); }

}  // namespace pleat::ops::cuda
