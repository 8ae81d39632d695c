#pragma once

#include "predict/predictor.h"

namespace pleat {

/// Of a sample of the diffusion head. A score is absent where it has no meaning.
struct MoleculeScores {
  std::optional<double> lddt_assembly;  ///< Over the atoms of every kind of molecule
  std::optional<double> ligand_rmsd;    ///< Å: the mean over ligands
  std::optional<double> chirality;      ///< The share of stereocentres that are right

  static constexpr std::array kColumns{std::pair{"lddt_assembly", &MoleculeScores::lddt_assembly},
                                       std::pair{"ligand_rmsd", &MoleculeScores::ligand_rmsd},
                                       std::pair{"chirality", &MoleculeScores::chirality}};
};

MoleculeScores score_molecules(const SampledMolecules& sample, const bio::Assembly& native);

}  // namespace pleat
