#include "eval/evaluate.h"

#include "base/error.h"
#include "eval/molecule_scores.h"
#include "metrics/contacts.h"
#include "metrics/lddt.h"
#include "metrics/score.h"

namespace pleat {

bio::Structure native_of(const Example& example) {
  return {split_chains(example.structure.value(), chains_of(example))};
}

QuickScores evaluate(Predictor& predictor, const ChainFiles& files) {
  const Example example = files.load();
  const Prediction prediction = predictor(example);
  metrics::Scores proteins;
  std::optional<double> contact_precision;
  MoleculeScores molecules;
  try {
    if (prediction.molecules) {
      molecules = score_molecules(prediction.molecules->assembly, example.assembly.value());
    }
    if (prediction.chains.size() == 1) {
      const bio::Chain& native = example.structure.value();
      proteins.lddt_ca = metrics::lddt_ca(prediction.chains.front(), native);
      contact_precision = metrics::contact_precision(values_of(prediction.contacts), native);
    } else if (!prediction.chains.empty()) {
      proteins = metrics::score(prediction.structure(), native_of(example),
                                metrics::Match::kSequence, metrics::Omissions::kPenalized)
                     .scores;
    }
  } catch (const InputError&) {  // All its residues are of unknown type, and get no atoms.
    return {};
  }
  return {proteins.lddt_ca,
          contact_precision,
          prediction.plddt.mean().item<double>(),
          proteins.dockq,
          molecules.lddt_assembly,
          molecules.ligand_rmsd,
          prediction.molecules ? prediction.molecules->chirality : std::nullopt};
}

}  // namespace pleat
