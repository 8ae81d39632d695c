#include "rna/accuracy.h"

#include <algorithm>

#include "base/parallel.h"
#include "rna/fold.h"

namespace pleat::rna {

Accuracy compare(const Structure& predicted, const Structure& known) {
  const int predicted_pairs = count_pairs(predicted);
  const int known_pairs = count_pairs(known);
  if (predicted_pairs + known_pairs == 0) {
    return {1, 1, 1};
  }
  const double shared = count_shared_pairs(predicted, known);
  return {shared / std::max(known_pairs, 1), shared / std::max(predicted_pairs, 1),
          2 * shared / (predicted_pairs + known_pairs)};
}

std::vector<Accuracy> evaluate(std::span<const Record> records, const Model& model,
                               int64_t threads) {
  require_structures(records);
  require_foldable(records);
  const Weights<MinPlus> weights(model);
  std::vector<Accuracy> accuracies(records.size());
  threads = folding_threads(threads, records, /*with_ensemble=*/false);
  parallel_for(records.size(), threads, [&](size_t i) {
    accuracies[i] = compare(fold(records[i].sequence, weights).structure, records[i].structure);
  });
  return accuracies;
}

Accuracy mean(std::span<const Accuracy> accuracies) {
  Accuracy total;
  for (const Accuracy& accuracy : accuracies) {
    total.sensitivity += accuracy.sensitivity;
    total.precision += accuracy.precision;
    total.f_measure += accuracy.f_measure;
  }
  const auto count = static_cast<double>(accuracies.size());
  return {total.sensitivity / count, total.precision / count, total.f_measure / count};
}

}  // namespace pleat::rna
