#pragma once

#include "bio/structure.h"

namespace pleat::metrics {

/// What is wrong with one residue. A fault between two residues marks both.
struct ResidueViolations {
  bool peptide_bond = false;    ///< Its length
  bool peptide_angle = false;   ///< CA-C-N or C-N-CA
  bool clash = false;           ///< With another residue, of any chain
  bool within_residue = false;  ///< A bond, an angle or a clash among its own atoms

  bool any() const { return peptide_bond || peptide_angle || clash || within_residue; }
};

struct Violations {
  std::vector<std::vector<ResidueViolations>> residues;  ///< [chain][residue]
  int64_t clashes = 0;                                   ///< Pairs of atoms in different residues

  int64_t violating_residues() const;
  int64_t clashing_residues() const;
};

/// Checks stereochemistry as AlphaFold does (Jumper et al. 2021, Supplement 1.9.11), with the
/// table and tolerances of the violation loss. Absent atoms, OXT and residues of unknown type are
/// left out, and there is no peptide bond where `residue_index` jumps.
Violations find_violations(std::span<const bio::Chain> chains);

}  // namespace pleat::metrics
