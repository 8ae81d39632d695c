#include "eval/molecule_scores.h"

#include "metrics/assembly_score.h"

namespace pleat {

MoleculeScores score_molecules(const bio::Assembly& model, const bio::Assembly& native,
                               metrics::Match match) {
  return {metrics::lddt_all_atom(model, native, match).share(),
          metrics::mean_ligand_rmsd(metrics::score_ligands(model, native, match))};
}

}  // namespace pleat
