#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const Linear& op) {
  const auto cast = [&](const Tensor& parameter) {
    return parameter.defined() ? parameter.to(op.input.scalar_type()) : parameter;
  };
  Tensor output = op.input;
  if (op.norm.weight.defined()) {
    output = torch::layer_norm(output, {output.size(-1)}, cast(op.norm.weight), cast(op.norm.bias),
                               kLayerNormEpsilon);
  }
  if (op.projection.weight.defined()) {
    output = torch::linear(output, cast(op.projection.weight), cast(op.projection.bias));
  }
  return output;
}

}  // namespace pleat::ops::reference
