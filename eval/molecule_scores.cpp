#include "eval/molecule_scores.h"

#include "metrics/assembly_score.h"

namespace pleat {

MoleculeScores score_molecules(const SampledMolecules& sample, const bio::Assembly& native) {
  return {metrics::lddt_all_atom(sample.assembly, native).share(),
          metrics::mean_ligand_rmsd(metrics::score_ligands(sample.assembly, native)),
          sample.chirality};
}

}  // namespace pleat
