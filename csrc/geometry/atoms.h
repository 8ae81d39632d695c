#pragma once

#include "geometry/rigid.h"

/// The layouts of a residue's heavy atoms, and the rigid groups that they move in.
namespace pleat {

struct Atoms {
  Tensor positions;  ///< [..., residue, slot, 3], Å; zero where the mask is
  Tensor mask;       ///< [..., residue, slot]

  /// The atoms in `slots` ([..., residue, count], int64) of each residue.
  Atoms gather(const Tensor& slots) const;
  /// Without the atoms where `keep` is 0.
  Atoms where(const Tensor& keep) const;
};

struct MaskedFrames {
  Rigid frames;
  Tensor mask;
};

/// types: [..., residue], here and below.
Atoms to_atom14(const Tensor& types, const Atoms& atom37);
Atoms to_atom37(const Tensor& types, const Atoms& atom14);

/// Each residue's beta carbon, or glycine's alpha carbon: positions [..., residue, 3].
Atoms beta_carbons(const Tensor& types, const Atoms& atom37);

/// The frames [residue, 8] of the rigid groups, as the atoms of a real structure place them.
MaskedFrames measure_groups(const Tensor& types, const Atoms& atom37);

/// The frames [residue, 8] that backbone frames [residue] and torsions [residue, 7, 2] give the
/// rigid groups (Jumper et al. 2021, Algorithm 24).
Rigid build_groups(const Tensor& types, const Rigid& backbone, const Tensor& torsions);

/// Every atom at its ideal place in its group, as atom14.
Atoms build_atoms(const Tensor& types, const Rigid& groups);

}  // namespace pleat
