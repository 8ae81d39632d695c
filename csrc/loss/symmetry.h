#pragma once

#include "data/all_atom.h"

namespace pleat::loss {

/// The true atoms of a batch, [atom], under the naming that suits `predicted`, [atom, 3], best:
/// identical molecules are permuted, by the atoms that are the tokens' `centres`, and then the
/// symmetric atoms of each residue and ligand (Abramson et al. 2024, Supplement 4.2).
Atoms matching_truth(const Tensor& predicted, const Tensor& centres, const AtomTruth& truth);

}  // namespace pleat::loss
