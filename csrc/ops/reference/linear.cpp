#include <ATen/OpMathType.h>

#include "ops/reference/backend.h"

namespace pleat::ops::reference {
namespace {

/// On a CPU, LibTorch sums the gradients of the scale and offset row by row in the input's type.
/// A sum in bfloat16 stops growing after a few hundred rows, so the norm is float32 there.
Tensor layer_norm(const Tensor& input, const Affine& norm) {
  const torch::Dtype given = input.scalar_type();
  const torch::Dtype dtype = input.is_cpu() ? at::toOpMathType(given) : given;
  return torch::layer_norm(input.to(dtype), {input.size(-1)}, norm.weight.to(dtype),
                           norm.bias.to(dtype), kLayerNormEpsilon)
      .to(given);
}

}  // namespace

Tensor run(const Linear& op) {
  const auto cast = [&](const Tensor& parameter) {
    return parameter.defined() ? parameter.to(op.input.scalar_type()) : parameter;
  };
  Tensor output = op.norm.weight.defined() ? layer_norm(op.input, op.norm) : op.input;
  if (op.projection.weight.defined()) {
    output = torch::linear(output, cast(op.projection.weight), cast(op.projection.bias));
  }
  return output;
}

}  // namespace pleat::ops::reference
