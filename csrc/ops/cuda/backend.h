#pragma once

#include "ops/operations.h"

/// Fused kernels for bfloat16 on cards from sm_80 on; see docs/gpu-kernels.md.
namespace pleat::ops::cuda {

#ifdef PLEAT_CUDA
inline constexpr bool kBuilt = true;
#else
inline constexpr bool kBuilt = false;
#endif

bool supports(const Attention& op);
bool supports(const AxialAttention& op);
bool supports(const DropoutFactors& op);
bool supports(const Linear& op);
bool supports(const OuterProductMean& op);
bool supports(const Transition& op);
bool supports(const TriangleMultiplication& op);
bool supports(const WindowAttention& op);

Tensor run(const Attention& op);
Tensor run(const AxialAttention& op);
Tensor run(const DropoutFactors& op);
Tensor run(const Linear& op);
Tensor run(const OuterProductMean& op);
Tensor run(const Transition& op);
Tensor run(const TriangleMultiplication& op);
Tensor run(const WindowAttention& op);

}  // namespace pleat::ops::cuda
