#include "eval/molecule_scores.h"

#include "metrics/assembly_score.h"

namespace pleat {

MoleculeScores score_molecules(const bio::Assembly& model, const bio::Assembly& native,
                               metrics::Match match) {
  const metrics::LigandSummary ligands =
      metrics::summarize_ligands(metrics::score_ligands(model, native, match));
  return {metrics::lddt_all_atom(model, native, match).share(), ligands.rmsd, ligands.coverage};
}

}  // namespace pleat
