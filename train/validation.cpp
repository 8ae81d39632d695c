#include "train/validation.h"

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "eval/evaluate.h"

namespace pleat {
namespace {

/// What one rank found.
struct Share {
  std::array<double, kQuickScores.size()> sums{};
  std::array<double, kQuickScores.size()> counts{};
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
      for (size_t column = 0; const auto& score : evaluate(predictor, chains[index])) {
        share.sums[column] += score.value_or(0);
        share.counts[column++] += score ? 1 : 0;
      }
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
  Share share = score_share(predictor, splits.valid, ranks);
  if (const std::string failures = ranks.concatenate(share.failure); !failures.empty()) {
    note("step {} is not validated: {}", step, lines(failures).front());
    return {};
  }
  if (const std::string names = ranks.concatenate(share.too_large); !names.empty()) {
    note("step {} is validated without what does not fit in memory:{}", step, names);
  }
  ranks.sum(share.sums);
  ranks.sum(share.counts);

  MetricsRow row;
  std::string line = fmt::format("step {}  validation:", step);
  for (size_t column = 0; column < kQuickScores.size(); ++column) {
    if (share.counts[column] > 0) {
      const double mean = share.sums[column] / share.counts[column];
      row[fmt::format("valid_{}", kQuickScores[column])] = mean;
      line += fmt::format("  {} {:.3f}", kQuickScores[column], mean);
    }
  }
  log_line(line);
  return row;
}

}  // namespace pleat
