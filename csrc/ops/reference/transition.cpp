#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const Transition& op, Kernels parts) {
  const Tensor hidden = ops::run(Linear{op.input, op.norm, op.expand}, parts).relu();
  return op.input + project(hidden, op.contract, parts);
}

}  // namespace pleat::ops::reference
