#include "train/validation.h"

#include "base/log.h"
#include "base/text.h"
#include "eval/evaluate.h"

namespace pleat {

MetricsRow validate(const Optimizer& optimizer, const ModelCard& card, const Splits& splits,
                    Execution execution, const Ranks& ranks, int64_t step) {
  AlphaFold averaged(card.model);
  optimizer.share_average(*averaged);
  execution.context.dtype = torch::kFloat32;
  Predictor predictor(averaged, card.predict, execution, Seed(), splits.components);
  std::vector<double> totals;
  std::string failure;
  try {
    totals = evaluate(predictor, splits.valid, ranks.index(), ranks.count()).totals();
  } catch (const c10::Error& error) {
    failure = fmt::format("{}\n", error.what_without_backtrace());
  }
  if (const std::string failures = ranks.concatenate(failure); !failures.empty()) {
    note("step {} is not validated: {}", step, lines(failures).front());
    return {};
  }
  ranks.sum(totals);

  const Scores means = Evaluation::mean_of(totals);
  MetricsRow row;
  std::string line = fmt::format("step {}  validation:", step);
  for (const auto& [name, score] : Scores::kColumns) {
    if (const std::optional<double>& mean = means.*score) {
      row[fmt::format("valid_{}", name)] = *mean;
      line += fmt::format("  {} {:.3f}", name, *mean);
    }
  }
  log_line(line);
  return row;
}

}  // namespace pleat
