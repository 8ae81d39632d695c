#pragma once

#include "ops/operations.h"

/// Fused, threaded SIMD kernels for float32.
namespace pleat::ops::cpu {

Tensor run(const AtomPair& op);
Tensor run(const Attention& op);
Tensor run(const AxialAttention& op);
Tensor run(const BatchedProduct& op);
Tensor run(const Clash& op);
Tensor run(const DropoutFactors& op);
Tensor run(const FrameAlignedError& op);
Tensor run(const Gating& op);
Tensor run(const Linear& op);
Tensor run(const OuterProductMean& op);
Tensor run(const SmoothLddt& op);
Tensor run(const Transition& op);
Tensor run(const TriangleMultiplication& op);
Tensor run(const WindowAttention& op);

}  // namespace pleat::ops::cpu
