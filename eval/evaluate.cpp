#include "eval/evaluate.h"

#include "base/progress.h"
#include "metrics/contacts.h"
#include "metrics/lddt.h"

namespace pleat {

Scores Evaluation::mean() const {
  Scores means;
  for (const auto& [name, score] : Scores::kColumns) {
    double sum = 0;
    double count = 0;
    for (const Target& target : targets) {
      sum += (target.scores.*score).value_or(0);
      count += target.scores.*score ? 1 : 0;
    }
    if (count > 0) {
      means.*score = sum / count;
    }
  }
  return means;
}

Evaluation evaluate(Predictor& predictor, const Dataset& dataset) {
  Evaluation evaluation;
  Progress progress("evaluating");
  for (const ChainFiles& files : dataset) {
    const Example example = files.load();
    TORCH_CHECK(example.structure);
    const bio::Chain& native = *example.structure;
    const Prediction prediction = predictor(example);
    const Scores scores{
        .lddt_ca = metrics::lddt_ca(prediction.chain, native),
        .contact_precision = metrics::contact_precision(values_of(prediction.contacts), native),
        .plddt = prediction.plddt.mean().item<double>()};
    evaluation.targets.push_back(
        {files.id, example.alignment.length(), example.alignment.depth(), scores});
    progress.update(
        static_cast<double>(evaluation.targets.size()) / static_cast<double>(dataset.size()),
        files.id);
  }
  return evaluation;
}

}  // namespace pleat
