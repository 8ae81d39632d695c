#pragma once

#include "geometry/atoms.h"

/// lDDT (Mariani et al. 2013) of points, [..., point, 3], against `truth`, [point].
namespace pleat::loss {

/// [..., point]; 1 for a point with no neighbour.
Tensor lddt_by_point(const Tensor& points, const Atoms& truth);

/// One minus the lDDT with sigmoids for its steps (Abramson et al. 2024, Algorithm 27), pooled over
/// the leading dimensions. Distances cannot see handedness, so it needs FAPE beside it.
Tensor smooth_lddt(const Tensor& points, const Atoms& truth);

}  // namespace pleat::loss
