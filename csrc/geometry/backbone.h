#pragma once

#include <array>

#include "geometry/rigid.h"

namespace pleat {

struct BackboneBond {
  double length;  ///< Å
  double bend;    ///< Radians: how far the next bond turns from this one's direction
};

/// CA-C, C-N and N-CA of an ideal chain.
const std::array<BackboneBond, 3>& backbone_bonds();

/// The backbone frames [residue] of an ideal chain with phi, psi and omega all 180°. It runs along
/// the x axis, centred on the residues where `mask` [residue] is 1. Translations are in Å.
Rigid extended_chain(const Tensor& mask);

}  // namespace pleat
