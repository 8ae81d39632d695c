#pragma once

#include <array>

#include "runtime/context.h"

namespace pleat::ops {

/// Added to a squared distance under its root, in Å².
inline constexpr double kLddtEpsilon = 1e-10;

/// [sample]: one minus the lDDT with sigmoids for its steps (Abramson et al. 2024, Algorithm 27).
/// Each point is scored against the others whose true distance is within its radius. Zero if there
/// is no such pair.
struct SmoothLddt {
  Tensor points;                    ///< [sample, point, 3], Å
  Tensor true_points;               ///< [point, 3], Å
  Tensor radii;                     ///< [point], Å; 0 for a point that is in no pair
  std::array<float, 4> thresholds;  ///< Å
};

Tensor run(const SmoothLddt& op, Kernels kernels);

}  // namespace pleat::ops
