#pragma once

#include "data/labels.h"

namespace pleat::loss {

struct RenamedTruth {
  Tensor renamed;  ///< [residue], bool
  Atoms atom14;
  Rigid groups;  ///< [residue, 8]
};

/// The truth with each symmetric side chain (ASP, GLU, PHE, TYR) named in whichever of its two ways
/// agrees better with `predicted`, [residue, 14, 3] (Jumper et al. 2021, Algorithm 26).
RenamedTruth rename_symmetric_atoms(const Tensor& predicted, const Labels& labels,
                                    const Tensor& types);

}  // namespace pleat::loss
