#include "eval/evaluate.h"

#include "metrics/contacts.h"
#include "metrics/lddt.h"

namespace pleat {

QuickScores evaluate(Predictor& predictor, const ChainFiles& chain) {
  const Example example = chain.load();
  const bio::Chain& native = example.structure.value();
  const Prediction prediction = predictor(example);
  return {metrics::lddt_ca(prediction.chains.front(), native),
          metrics::contact_precision(values_of(prediction.contacts), native),
          prediction.plddt.mean().item<double>()};
}

}  // namespace pleat
