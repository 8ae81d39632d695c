#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const Gating& op) {
  const Tensor gates =
      op.activation == Activation::kSwish ? torch::silu(op.logits) : op.logits.sigmoid();
  return op.addend.defined() ? op.addend.addcmul(gates, op.values) : gates * op.values;
}

}  // namespace pleat::ops::reference
