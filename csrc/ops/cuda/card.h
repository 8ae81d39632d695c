#pragma once

#include "runtime/tensor.h"

namespace pleat::ops::cuda {

/// Whether the kernels can run on `device`. This and kernels::current_stream are all that the back
/// end asks LibTorch about CUDA, and the host tests put their own in place of both.
bool runs_kernels(torch::Device device);

}  // namespace pleat::ops::cuda
