#include "train/validation.h"

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "eval/evaluate.h"

namespace pleat {
namespace {

/// What one rank found.
struct Share {
  Evaluation evaluation;
  std::string too_large;  ///< Names, each after a space
  std::string failure;
};

Share score_share(Predictor& predictor, const Dataset& chains, const Ranks& ranks) {
  Share share;
  Progress progress("validating");
  const int64_t count = std::ssize(chains);
  for (int64_t index = ranks.index(); index < count && share.failure.empty();
       index += ranks.count()) {
    const std::string& name = chains[index].id;
    try {
      share.evaluation.targets.push_back(evaluate(predictor, {chains[index]}).targets.at(0));
    } catch (const c10::OutOfMemoryError&) {
      share.too_large += " " + name;
    } catch (const std::bad_alloc&) {
      share.too_large += " " + name;
    } catch (const c10::Error& error) {  // The mean of the others would flatter the weights.
      share.failure = fmt::format("{}: {}\n", name, error.what_without_backtrace());
    }
    progress.update(static_cast<double>(index + 1) / static_cast<double>(count), name);
  }
  return share;
}

}  // namespace

MetricsRow validate(const Optimizer& optimizer, const ModelCard& card, const Splits& splits,
                    Execution execution, const Ranks& ranks, int64_t step) {
  AlphaFold averaged(card.model);
  optimizer.share_average(*averaged);
  execution.context.dtype = torch::kFloat32;
  Predictor predictor(averaged, card.predict, execution, Seed(), splits.components);
  const Share share = score_share(predictor, splits.valid, ranks);
  if (const std::string failures = ranks.concatenate(share.failure); !failures.empty()) {
    note("step {} is not validated: {}", step, lines(failures).front());
    return {};
  }
  if (const std::string names = ranks.concatenate(share.too_large); !names.empty()) {
    note("step {} is validated without what does not fit in memory:{}", step, names);
  }
  std::vector<double> totals = share.evaluation.totals();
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
