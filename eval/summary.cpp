#include "eval/summary.h"

#include "base/error.h"

namespace pleat {
namespace {

std::optional<PairedComparison::Change> change_in(const std::string& score,
                                                  std::span<const PairedComparison::Pair> pairs) {
  std::vector<double> differences;
  double baseline_sum = 0;
  for (const auto& [baseline, other] : pairs) {
    const std::optional<double> before = baseline->score(score);
    const std::optional<double> after = other->score(score);
    if (before && after) {
      differences.push_back(*after - *before);
      baseline_sum += *before;
    }
  }
  if (differences.empty()) {
    return std::nullopt;
  }
  return {{.score = score,
           .baseline_mean = baseline_sum / static_cast<double>(differences.size()),
           .difference = estimate_mean(differences),
           .higher = std::ranges::count_if(differences, [](double value) { return value > 0; }),
           .lower = std::ranges::count_if(differences, [](double value) { return value < 0; })}};
}

}  // namespace

PairedComparison compare(const Results& baseline, const Results& other) {
  std::map<std::string_view, PairedComparison::Pair> by_name;
  for (const TargetResult& target : baseline.targets) {
    by_name[target.name].baseline = &target;
  }
  for (const TargetResult& target : other.targets) {
    by_name[target.name].other = &target;
  }
  PairedComparison comparison{baseline.title};
  const auto is_scored = [](const TargetResult* target) {
    return target != nullptr && !target->failed();
  };
  for (const auto& [name, pair] : by_name) {
    if (is_scored(pair.baseline) && is_scored(pair.other) &&
        pair.baseline->native_digest == pair.other->native_digest) {
      comparison.pairs.push_back(pair);
    } else {
      comparison.unpaired.emplace_back(name);
    }
  }
  if (comparison.pairs.empty()) {
    fail("{} and {} scored no target of the same name and native structure", baseline.title,
         other.title);
  }
  for (const std::string& score : score_names()) {
    if (const auto change = change_in(score, comparison.pairs)) {
      comparison.changes.push_back(*change);
    }
  }
  return comparison;
}

Summary summarize(const Results& results) {
  std::map<std::string, std::vector<double>> values;
  std::vector<Forecast> plddt;
  std::vector<Forecast> ptm;
  for (const TargetResult& target : results.targets) {
    for (const auto& [score, value] : target.scores) {
      values[score].push_back(value);
    }
    plddt.insert(plddt.end(), target.residues.begin(), target.residues.end());
    if (const std::optional<double> predicted = target.score("ptm")) {
      ptm.emplace_back(*predicted, target.scores.at("tm_score"));
    }
  }
  Summary summary{.count = std::ssize(results.targets),
                  .failed = std::ranges::count_if(results.targets, &TargetResult::failed),
                  .plddt = calibrate(plddt, 100),
                  .ptm = calibrate(ptm, 1)};
  for (const auto& [score, all] : values) {
    summary.means.emplace(score, estimate_mean(all));
  }
  return summary;
}

}  // namespace pleat
