#pragma once

#include "data/batch.h"
#include "model/heads.h"

namespace pleat {

struct FoldedBackbone {
  Rigid frames;  ///< [residue], Å
  Tensor psi;    ///< [residue, 2]: sine and cosine
};

/// AlphaFold 1's route to a structure (Senior et al. 2020): the phi and psi angles that minimise
/// the distogram's potential and a Ramachandran prior, from several starts and their mirror images.
/// Everything is on the CPU, and without padding. The result does not depend on the thread count.
FoldedBackbone fold_distogram(const DistanceLogits& distogram, const Residues& residues, Seed seed);

}  // namespace pleat
