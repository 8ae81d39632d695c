#pragma once

#include "metrics/chain_pair.h"
#include "metrics/tally.h"

/// The local distance difference test (Mariani et al. 2013). Each of the native's distances under
/// kLddtRadius between two residues is checked against each threshold. Distances to atoms that the
/// model lacks count as lost.
namespace pleat::metrics {

inline constexpr float kLddtRadius = 15;                              ///< Å
inline constexpr std::array<float, 4> kLddtThresholds{0.5, 1, 2, 4};  ///< Å

/// The checks on the distances from each residue's alpha carbon to the others.
std::vector<Tally> residue_lddt_ca(std::span<const ResiduePair> residues);

/// Their pooled share, from 0 to 1, for chains whose residues correspond by position.
double lddt_ca(const bio::Chain& model, const bio::Chain& native);

/// The checks on all heavy atoms. A side chain with atoms whose names could be exchanged takes the
/// naming that keeps more of its distances to atoms whose names could not, as in OpenStructure.
Tally lddt_all_atom(std::span<const ResiduePair> residues);

/// The atom37 slot whose name an atom could as well have, or else its own. The list is longer than
/// AlphaFold's: lDDT also forgives exchanged names in arginine, leucine and valine.
int twin_slot(char letter, int slot);

/// An atom of the native. A position that the model lacks is not a number.
struct AtomPair {
  bio::Vec3 model;
  bio::Vec3 native;
  int32_t residue;                ///< Never less than that of the atom before
  std::optional<bio::Vec3> twin;  ///< Where the model has the atom whose name this could have
};

/// lddt_all_atom for atoms of any kind.
Tally lddt_of_atoms(std::span<const AtomPair> pairs);

}  // namespace pleat::metrics
