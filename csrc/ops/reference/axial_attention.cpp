#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const AxialAttention& op, Kernels parts) {
  const auto as_rows = [&](const Tensor& grid) {
    return op.axis == Axis::kRows ? grid : grid.transpose(0, 1);
  };
  const Tensor normed = normalize(op.input, op.norm, parts);
  const auto heads = [&](const Tensor& weight) {
    return as_rows(project(normed, {weight}, parts)).unflatten(-1, {op.heads, -1});
  };

  Tensor bias = op.bias;
  if (op.bias_projection.defined()) {
    bias = as_rows(project(normed, {op.bias_projection}, parts)).permute({2, 0, 1});
  }
  const Attention attention{.query = heads(op.query),
                            .key = heads(op.key),
                            .value = heads(op.value),
                            .bias = bias.defined() ? bias.unsqueeze(0) : bias,
                            .key_mask = as_rows(op.mask)};
  const Tensor attended = as_rows(ops::run(attention, parts)).flatten(-2);
  const Tensor gated = project(normed, op.gate, parts).sigmoid() * attended;
  return op.input + as_rows(drop(as_rows(project(gated, op.output, parts)), op.dropout));
}

}  // namespace pleat::ops::reference
