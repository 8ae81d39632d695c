#include <ATen/Parallel.h>

#include "ops/cpu/backend.h"
#include "ops/dropout_hash.h"

namespace pleat::ops::cpu {

Tensor run(const DropoutFactors& op) {
  constexpr int64_t kElementsPerThread = 1 << 13;
  Tensor factors = torch::empty(op.shape);
  const auto draw = [values = factors.data_ptr<float>(), stream = op.seed.item<int64_t>() + op.site,
                     threshold = op.threshold(),
                     factor = static_cast<float>(op.factor())](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      values[index] = is_kept(index, stream, threshold) ? factor : 0;
    }
  };
  at::parallel_for(0, factors.numel(), kElementsPerThread, draw);
  return factors;
}

}  // namespace pleat::ops::cpu
