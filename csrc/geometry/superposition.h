#pragma once

#include "geometry/rigid.h"

namespace pleat {

/// The frames [...] that bring `points` closest to `targets` by weighted least squares, without a
/// reflection (Abramson et al. 2024, Algorithm 28). Both are [..., point, 3] and broadcast;
/// `weights` is [..., point]. No gradient passes.
Rigid superposition(const Tensor& points, const Tensor& targets, const Tensor& weights);

}  // namespace pleat
