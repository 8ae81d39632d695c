#pragma once

#include "relax/molecule.h"

namespace pleat::relax {

/// Puts each hydrogen where the heavy atoms around its parent leave room, with IUPAC's handedness
/// for the names (Markley et al. 1998). Groups that can turn are staggered.
void place_hydrogens(Molecule& molecule);

/// Moves each hydrogen along its bond, to the force field's length.
void set_hydrogen_bond_lengths(Molecule& molecule);

}  // namespace pleat::relax
