#pragma once

#include "bio/structure.h"

namespace pleat::relax {

/// Whether residue `i` has atoms, and a peptide bond to the next.
bool is_bonded_to_next(const bio::Chain& chain, size_t i);

/// Adds the heavy atoms that are missing from residues with N, CA and C, and OXT to the last of
/// each chain. A side chain that has to be guessed takes its least crowded rotamer.
void complete_heavy_atoms(bio::Structure& structure);

}  // namespace pleat::relax
