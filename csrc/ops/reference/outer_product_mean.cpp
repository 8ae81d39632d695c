#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run_in_parts(const OuterProductMean& op, Kernels parts, int64_t most_products) {
  const Tensor normed = normalize(op.input, op.norm, parts);
  const Tensor mask = op.mask.to(normed.scalar_type()).unsqueeze(-1);
  const Tensor left = mask * project(normed, op.left, parts);
  const Tensor right = mask * project(normed, op.right, parts);
  const auto update_rows = [&](const Tensor& rows) {
    return project(torch::einsum("sia,sjb->ijab", {rows, right}).flatten(-2), op.output, parts);
  };
  const int64_t size = part_size(most_products, right.size(1) * op.output.weight.size(1));

  // The bias is divided too, as in DeepMind's code.
  const Tensor sequences = torch::einsum("sic,sjc->ijc", {mask, mask});
  return op.pair + map_parts(left, size, 1, update_rows) / (sequences + kOuterProductEpsilon);
}

}  // namespace pleat::ops::reference
