#pragma once

#include "bio/placement.h"
#include "bio/structure.h"
#include "relax/force_field.h"

namespace pleat::relax {

using bio::Point;

inline constexpr double kAngstromsPerNanometre = 10;

/// A residue's place in a bio::Structure.
struct Site {
  size_t chain;
  size_t residue;

  auto operator<=>(const Site&) const = default;
};

struct Atom {
  std::string name;
  const AtomType* type;
  Site site;
  Point position;           ///< Å
  std::vector<int> bonded;  ///< In rising order

  bool is_hydrogen() const { return type->element == 'H'; }
  /// Of a heavy atom.
  int atom37() const { return bio::atom37_slot(name); }
};

/// All atoms of all chains. A residue's heavy atoms are in the PDB's order, before its hydrogens.
using Molecule = std::vector<Atom>;

/// The structure, which lacks no heavy atom, with disulfides and the hydrogens of pH 7. Chains have
/// charged ends. At a break inside one, the peptide bond is left open.
Molecule build_molecule(const bio::Structure& structure);

}  // namespace pleat::relax
