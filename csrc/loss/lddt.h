#pragma once

#include "geometry/atoms.h"
#include "runtime/context.h"

/// lDDT (Mariani et al. 2013) of points, [..., point, 3], against `truth`, [point].
namespace pleat::loss {

/// [..., point]; 1 for a point with no neighbour.
Tensor lddt_by_point(const Tensor& points, const Atoms& truth);

struct PartnerLddt {
  Tensor values;  ///< [point]
  Tensor mask;    ///< [point]: 0 if it is unresolved or has no partner in reach
};

/// Of `points`: [point, 3]. Only distances to `partners`, which are some of the points,
/// count: within 15 Å, or 30 Å where `is_nucleotide`, [partner], is 1.
PartnerLddt lddt_against(const Tensor& points, const Atoms& truth, const Tensor& partners,
                         const Tensor& is_nucleotide);

/// [sample]: one minus the lDDT with sigmoids for its steps (Abramson et al. 2024, Algorithm 27),
/// of `points`: [sample, point, 3]. The radius is 15 Å, or 30 Å where `is_nucleotide`, [point],
/// is 1. Distances cannot see handedness, so it needs FAPE or an aligned error beside it.
Tensor smooth_lddt(const Tensor& points, const Atoms& truth, Kernels kernels,
                   const Tensor& is_nucleotide = {});

}  // namespace pleat::loss
