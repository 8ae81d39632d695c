#pragma once

#include "geometry/torsions.h"

/// The torsion losses (Jumper et al. 2021, Algorithm 27), over all layers: [layer, residue, 7, 2].
namespace pleat::loss {

/// The squared distance on the unit circle from each chi angle to the truth or its symmetric twin.
Tensor chi(const Tensor& torsions, const Torsions& truth);

/// How far the raw torsions lie from the unit circle. mask: [residue].
Tensor angle_norm(const Tensor& raw_torsions, const Tensor& mask);

}  // namespace pleat::loss
