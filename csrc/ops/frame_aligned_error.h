#pragma once

#include "runtime/context.h"

namespace pleat::ops {

/// Added to a squared error under its root, in Å².
inline constexpr double kFrameAlignedEpsilon = 1e-4;

/// For each layer, the masked sum over frames and points of the clamped distance between a
/// predicted point seen from a predicted frame and the true point seen from the true frame
/// (Jumper et al. 2021, Algorithm 28): [layer]. Only the predictions receive gradients.
struct FrameAlignedError {
  Tensor rotations;          ///< [layer, frame, 3, 3]
  Tensor translations;       ///< [layer, frame, 3], Å
  Tensor points;             ///< [layer, point, 3], Å
  Tensor true_rotations;     ///< [frame, 3, 3]
  Tensor true_translations;  ///< [frame, 3]
  Tensor true_points;        ///< [point, 3]
  Tensor frame_mask;         ///< [frame]
  Tensor point_mask;         ///< [point]
  Tensor clamp;              ///< A scalar in Å, which may be infinite
};

Tensor run(const FrameAlignedError& op, Kernels kernels);

}  // namespace pleat::ops
