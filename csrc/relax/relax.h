#pragma once

#include "bio/all_atom_writer.h"

namespace pleat::relax {

struct Relaxation {
  bio::Structure structure;  ///< Complete, and at its new positions
  bio::AllAtoms atoms;       ///< The same with hydrogens
  /// kcal/mol, without restraints: once atoms are added, and of `atoms`.
  double energy_before;
  double energy_after;
  double rmsd;  ///< Å, over the heavy atoms that were given, with no superposition
  /// The numbers of residues that break AlphaFold's limits on bonds, angles and clashes.
  int64_t violations_before;
  int64_t violations_after;
  int64_t rounds;
  std::string platform;  ///< OpenMM's
};

/// Throws an InputError if this build lacks OpenMM.
void require_openmm();

/// AlphaFold's restrained minimisation under Amber ff99SB (Jumper et al. 2021, Supplement 1.8.6).
/// Residues that cannot be relaxed are an InputError before any work is done. `origin` names the
/// structure in messages.
Relaxation relax(const bio::Structure& structure, const Path& origin);

}  // namespace pleat::relax
