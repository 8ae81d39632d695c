// Chooses the back end of each operation.

#include "ops/cpu/backend.h"
#include "ops/cuda/backend.h"
#include "ops/operations.h"
#include "ops/reference/backend.h"

namespace pleat::ops {
namespace {

/// A back end takes part in an operation by declaring an overload of `run` for it. The CPU's take
/// any shape in float32; CUDA's say what they support.
template <typename Op>
Tensor dispatch(const Op& op, const Tensor& input, Kernels kernels) {
  if (kernels == Kernels::kFused && input.numel() > 0) {
    if constexpr (requires { cpu::run(op); }) {
      if (input.is_cpu() && input.scalar_type() == torch::kFloat32) {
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

}  // namespace

Tensor run(const AtomPair& op, Kernels kernels) { return dispatch(op, op.query.term, kernels); }

Tensor run(const Attention& op, Kernels kernels) { return dispatch(op, op.query, kernels); }

Tensor run(const AxialAttention& op, Kernels kernels) { return dispatch(op, op.input, kernels); }

Tensor run(const BatchedProduct& op, Kernels kernels) { return dispatch(op, op.left, kernels); }

Tensor run(const Clash& op, Kernels kernels) { return dispatch(op, op.positions, kernels); }

Tensor run(const FrameAlignedError& op, Kernels kernels) {
  return dispatch(op, op.points, kernels);
}

Tensor run(const Gating& op, Kernels kernels) { return dispatch(op, op.values, kernels); }

Tensor run(const Linear& op, Kernels kernels) { return dispatch(op, op.input, kernels); }

Tensor run(const OuterProductMean& op, Kernels kernels) { return dispatch(op, op.input, kernels); }

Tensor run(const SmoothLddt& op, Kernels kernels) { return dispatch(op, op.points, kernels); }

Tensor run(const Transition& op, Kernels kernels) { return dispatch(op, op.input, kernels); }

Tensor run(const TriangleMultiplication& op, Kernels kernels) {
  return dispatch(op, op.input, kernels);
}

Tensor run(const WindowAttention& op, Kernels kernels) { return dispatch(op, op.query, kernels); }

}  // namespace pleat::ops
