#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const OuterProductMean& op, Kernels parts) {
  const Tensor normed = normalize(op.input, op.norm, parts);
  const Tensor mask = op.mask.to(normed.scalar_type()).unsqueeze(-1);
  const Tensor left = mask * project(normed, op.left, parts);
  const Tensor right = mask * project(normed, op.right, parts);
  const Tensor outer = torch::einsum("sia,sjb->ijab", {left, right}).flatten(-2);

  // The bias is divided too, as in DeepMind's code.
  const Tensor sequences = torch::einsum("sic,sjc->ijc", {mask, mask});
  return op.pair + project(outer, op.output, parts) / (sequences + kOuterProductEpsilon);
}

}  // namespace pleat::ops::reference
