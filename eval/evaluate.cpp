#include "eval/evaluate.h"

#include "base/progress.h"
#include "metrics/contacts.h"
#include "metrics/lddt.h"

namespace pleat {

std::vector<double> Evaluation::totals() const {
  std::vector<double> totals;
  for (const auto& [name, score] : Scores::kColumns) {
    double sum = 0;
    double count = 0;
    for (const Target& target : targets) {
      sum += (target.scores.*score).value_or(0);
      count += target.scores.*score ? 1 : 0;
    }
    totals.insert(totals.end(), {sum, count});
  }
  return totals;
}

Scores Evaluation::mean_of(std::span<const double> totals) {
  TORCH_CHECK(totals.size() == 2 * Scores::kColumns.size());
  Scores means;
  for (const auto& [name, score] : Scores::kColumns) {
    if (totals[1] > 0) {
      means.*score = totals[0] / totals[1];
    }
    totals = totals.subspan(2);
  }
  return means;
}

Evaluation evaluate(Predictor& predictor, const Dataset& dataset, int64_t first, int64_t stride) {
  Evaluation evaluation;
  Progress progress("evaluating");
  for (int64_t index = first; index < std::ssize(dataset); index += stride) {
    const ChainFiles& files = dataset[index];
    const Example example = files.load();
    TORCH_CHECK(example.structure);
    const bio::Chain& native = *example.structure;
    const Prediction prediction = predictor(example);
    const Scores scores{
        .lddt_ca = metrics::lddt_ca(prediction.chain, native),
        .contact_precision = metrics::contact_precision(values_of(prediction.contacts), native),
        .plddt = prediction.plddt.mean().item<double>()};
    evaluation.targets.push_back({files.id, scores});
    progress.update(static_cast<double>(index + 1) / static_cast<double>(dataset.size()), files.id);
  }
  return evaluation;
}

}  // namespace pleat
