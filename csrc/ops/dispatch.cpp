// Chooses the back end of each operation.

#include "ops/cpu/backend.h"
#include "ops/cuda/backend.h"
#include "ops/reference/backend.h"
#include "ops/shapes.h"

namespace pleat::ops {
namespace {

/// A back end takes part in an operation by declaring an overload of `run` for it. The CPU's take
/// any shape in float32; CUDA's say what they support. Only the reference takes empty inputs.
template <typename Op>
Tensor dispatch(const Op& op, Kernels kernels, torch::Dtype dtype, const Tensor& input,
                const auto&... others) {
  check_shapes(op);
  if (kernels == Kernels::kFused && input.numel() > 0 && ((others.numel() > 0) && ...)) {
    if constexpr (requires { cpu::run(op); }) {
      if (input.is_cpu() && dtype == torch::kFloat32) {
        return cpu::run(op);
      }
    }
    if constexpr (cuda::kBuilt && requires { cuda::run(op); }) {
      if (cuda::supports(op)) {
        return cuda::run(op);
      }
    }
  }
  if constexpr (requires { reference::run(op, kernels); }) {
    return reference::run(op, kernels);
  } else {
    return reference::run(op);
  }
}

/// For an operation whose result has the type of its input.
Tensor dispatch(const auto& op, Kernels kernels, const Tensor& input, const auto&... others) {
  return dispatch(op, kernels, input.scalar_type(), input, others...);
}

}  // namespace

Tensor run(const AtomPair& op, Kernels kernels) {
  return dispatch(op, kernels, op.query.term, op.key.term);
}

Tensor run(const Attention& op, Kernels kernels) { return dispatch(op, kernels, op.query, op.key); }

Tensor run(const AxialAttention& op, Kernels kernels) { return dispatch(op, kernels, op.input); }

Tensor run(const BatchedProduct& op, Kernels kernels) {
  return dispatch(op, kernels, op.left, op.right);
}

Tensor run(const Clash& op, Kernels kernels) { return dispatch(op, kernels, op.positions); }

Tensor run(const DropoutFactors& op, Kernels kernels) {
  return dispatch(op, kernels, op.dtype, op.seed);
}

Tensor run(const FrameAlignedError& op, Kernels kernels) {
  return dispatch(op, kernels, op.points);
}

Tensor run(const Gating& op, Kernels kernels) { return dispatch(op, kernels, op.values); }

Tensor run(const Linear& op, Kernels kernels) { return dispatch(op, kernels, op.input); }

Tensor run(const OuterProductMean& op, Kernels kernels) { return dispatch(op, kernels, op.input); }

Tensor run(const SmoothLddt& op, Kernels kernels) { return dispatch(op, kernels, op.points); }

Tensor run(const Transition& op, Kernels kernels) { return dispatch(op, kernels, op.input); }

Tensor run(const TriangleMultiplication& op, Kernels kernels) {
  return dispatch(op, kernels, op.input);
}

Tensor run(const WindowAttention& op, Kernels kernels) {
  return dispatch(op, kernels, op.query, op.bias);
}

}  // namespace pleat::ops
