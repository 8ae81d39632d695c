#pragma once

#include "bio/assembly.h"
#include "metrics/residue_match.h"

namespace pleat {

/// A score is absent where it has no meaning.
struct MoleculeScores {
  std::optional<double> lddt_assembly;    ///< Over the atoms of every kind of molecule
  std::optional<double> ligand_rmsd;      ///< Å: the mean over the ligands that the model has
  std::optional<double> ligand_coverage;  ///< Their share of the native's

  static constexpr std::array kColumns{
      std::pair{"lddt_assembly", &MoleculeScores::lddt_assembly},
      std::pair{"ligand_rmsd", &MoleculeScores::ligand_rmsd},
      std::pair{"ligand_coverage", &MoleculeScores::ligand_coverage}};
};

MoleculeScores score_molecules(const bio::Assembly& model, const bio::Assembly& native,
                               metrics::Match match = metrics::Match::kSequence);

}  // namespace pleat
