#include "ops/cuda/kernels/dropout.h"

#include <c10/core/DeviceGuard.h>

#include "ops/cuda/backend.h"
#include "ops/cuda/card.h"

namespace pleat::ops::cuda {

bool supports(const DropoutFactors& op) {
  return runs_kernels(op.seed.device()) && c10::multiply_integers(op.shape) > 0 &&
         (op.dtype == torch::kBFloat16 || op.dtype == torch::kFloat32);
}

Tensor run(const DropoutFactors& op) {
  const c10::DeviceGuard guard(op.seed.device());
  Tensor factors = at::empty(op.shape, op.seed.options().dtype(op.dtype));
  launch(kernels::DrawDropout{.seed = op.seed.const_data_ptr<int64_t>(),
                              .site = op.site,
                              .threshold = op.threshold(),
                              .factor = static_cast<float>(op.factor()),
                              .count = factors.numel(),
                              .factors = factors.data_ptr(),
                              .in_bfloat16 = op.dtype == torch::kBFloat16});
  return factors;
}

}  // namespace pleat::ops::cuda
