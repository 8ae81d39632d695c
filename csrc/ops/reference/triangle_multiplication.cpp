#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const TriangleMultiplication& op, Kernels parts) {
  const Tensor normed = normalize(op.input, op.norm, parts);
  const Tensor mask = op.mask.to(normed.scalar_type()).unsqueeze(-1);
  const auto gate = [&](const Affine& weights) {
    return project(normed, weights, parts).sigmoid();
  };

  const Tensor left = mask * gate(op.left_gate) * project(normed, op.left, parts);
  const Tensor right = mask * gate(op.right_gate) * project(normed, op.right, parts);
  const Tensor product =
      torch::einsum(op.edges == Edges::kOutgoing ? "ikc,jkc->ijc" : "kjc,kic->ijc", {left, right});
  const Tensor update = ops::run(Linear{product, op.product_norm, op.output}, parts);
  return op.input + drop(gate(op.output_gate) * update, op.dropout);
}

}  // namespace pleat::ops::reference
