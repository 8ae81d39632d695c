#pragma once

#include "runtime/context.h"

namespace pleat::ops {

/// Added to a squared distance under its root, in Å².
inline constexpr double kClashEpsilon = 1e-10;

/// Slots of the atom14 layout that bond to other residues.
inline constexpr int64_t kNitrogenSlot = 0;
inline constexpr int64_t kCarbonSlot = 2;
inline constexpr int64_t kSulfurSlot = 5;

/// The sum, over pairs of atoms in different residues, of how far they overlap beyond `tolerance`
/// (Jumper et al. 2021, equation 46): a scalar in Å. Peptide bonds are exempt, and so are pairs in
/// the slot of cysteine's sulfur, whatever the residue, as in DeepMind's code.
struct Clash {
  Tensor positions;      ///< [residue, 14, 3], Å
  Tensor radii;          ///< [residue, 14], Å; 0 where there is no atom
  Tensor residue_index;  ///< [residue], int64
  double tolerance;      ///< Å
};

Tensor run(const Clash& op, Kernels kernels);

}  // namespace pleat::ops
