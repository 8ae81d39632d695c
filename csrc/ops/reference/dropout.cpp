#include "ops/dropout_hash.h"
#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const DropoutFactors& op) {
  const Tensor index = torch::arange(c10::multiply_integers(op.shape), op.seed.options());
  const Tensor kept = is_kept(index, op.seed + op.site, op.threshold());
  return kept.view(op.shape).to(op.dtype).mul_(op.factor());
}

}  // namespace pleat::ops::reference
