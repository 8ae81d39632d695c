#pragma once

#include "ops/operations.h"

/// Each throws unless the arguments have the shapes that the operation's header gives. Kernels
/// trust these shapes, and would read past the end of a tensor with another.
namespace pleat::ops {

void check_shapes(const AtomPair& op);
void check_shapes(const Attention& op);
void check_shapes(const AxialAttention& op);
void check_shapes(const BatchedProduct& op);
void check_shapes(const Clash& op);
void check_shapes(const DropoutFactors& op);
void check_shapes(const FrameAlignedError& op);
void check_shapes(const Gating& op);
void check_shapes(const Linear& op);
void check_shapes(const OuterProductMean& op);
void check_shapes(const SmoothLddt& op);
void check_shapes(const Transition& op);
void check_shapes(const TriangleMultiplication& op);
void check_shapes(const WindowAttention& op);

}  // namespace pleat::ops
