#pragma once

#include "bio/structure.h"

namespace pleat::relax {

/// Whether residue `i` has atoms, and a peptide bond to the next.
bool is_bonded_to_next(const bio::Chain& chain, size_t i);

/// Tells real gaps from stretched bonds by the author's numbers, makes `residue_index` jump at the
/// gaps alone, and notes them. Residues that have atoms must have N, CA and C.
void settle_gaps(bio::Chain& chain, const Path& origin);

}  // namespace pleat::relax
