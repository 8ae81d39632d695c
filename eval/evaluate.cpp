#include "eval/evaluate.h"

#include "base/error.h"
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
  const auto plddt = prediction.plddt.mean().item<double>();
  if (prediction.chains.size() == 1) {
    const bio::Chain& native = example.structure.value();
    return {metrics::lddt_ca(prediction.chains.front(), native),
            metrics::contact_precision(values_of(prediction.contacts), native), plddt};
  }
  try {
    const metrics::Scores scores =
        metrics::score(prediction.structure(), native_of(example), metrics::Match::kSequence,
                       metrics::Omissions::kPenalized)
            .scores;
    return {scores.lddt_ca, std::nullopt, plddt, scores.dockq};
  } catch (const InputError&) {  // All its residues are of unknown type, and get no atoms.
    return {};
  }
}

}  // namespace pleat
