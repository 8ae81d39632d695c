#include "ops/cuda/card.h"

#include <torch/cuda.h>

#include "tests/ops/cuda/machine.h"

namespace pleat::testing {

std::optional<std::string> kernel_device() {
  if (torch::cuda::is_available() && ops::cuda::runs_kernels({torch::kCUDA, 0})) {
    return "cuda:0";
  }
  return std::nullopt;
}

std::vector<std::string> kernels_never_launched() { return {}; }

}  // namespace pleat::testing
