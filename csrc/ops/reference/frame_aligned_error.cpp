#include "ops/reference/backend.h"

namespace pleat::ops::reference {
namespace {

/// Every point in every frame: [..., frame, point, 3].
Tensor localize(const Tensor& rotations, const Tensor& translations, const Tensor& points) {
  return (points.unsqueeze(-3) - translations.unsqueeze(-2)).matmul(rotations);
}

}  // namespace

Tensor run(const FrameAlignedError& op) {
  const Tensor difference = localize(op.rotations, op.translations, op.points) -
                            localize(op.true_rotations, op.true_translations, op.true_points);
  const Tensor error = (difference.square().sum(-1) + kFrameAlignedEpsilon).sqrt();
  return (error.minimum(op.clamp) * op.frame_mask.outer(op.point_mask)).sum({-2, -1});
}

}  // namespace pleat::ops::reference
