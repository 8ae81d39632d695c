#pragma once

#include "geometry/torsions.h"

namespace pleat {

/// The true structure, in each form that a loss needs.
struct Labels {
  Atoms atom37;
  Atoms atom14;
  Atoms beta_carbons;
  MaskedFrames groups;  ///< [residue, 8]
  Torsions torsions;
  Tensor resolution;  ///< A scalar in Å; 0 if unknown

  Labels(const Tensor& types, Atoms atoms, float angstroms)
      : atom37(std::move(atoms)),
        atom14(to_atom14(types, atom37)),
        beta_carbons(pleat::beta_carbons(types, atom37)),
        groups(measure_groups(types, atom37)),
        torsions(measure_torsions(types, atom37)),
        resolution(torch::scalar_tensor(angstroms)) {}

  MaskedFrames backbone() const { return {groups.frames.select(1, 0), groups.mask.select(1, 0)}; }
};

}  // namespace pleat
