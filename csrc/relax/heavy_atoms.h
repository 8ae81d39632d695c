#pragma once

#include "bio/structure.h"

namespace pleat::relax {

/// Adds the heavy atoms that are missing from residues with N, CA and C, and OXT to the last of
/// each chain. A side chain that has to be guessed takes its least crowded rotamer.
void complete_heavy_atoms(bio::Structure& structure);

}  // namespace pleat::relax
