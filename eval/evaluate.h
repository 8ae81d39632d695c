#pragma once

#include "data/dataset.h"
#include "predict/predictor.h"

/// Validation during training: a few cheap scores, and no files. eval/job.h has the whole job.
namespace pleat {

/// One target's scores, or their means. A score is absent where it has no meaning: a short chain
/// has no long-range pairs.
struct Scores {
  std::optional<double> lddt_ca;
  std::optional<double> contact_precision;
  std::optional<double> plddt;

  static constexpr std::array kColumns{std::pair{"lddt_ca", &Scores::lddt_ca},
                                       std::pair{"contact_precision", &Scores::contact_precision},
                                       std::pair{"plddt", &Scores::plddt}};
};

struct Evaluation {
  struct Target {
    std::string name;
    Scores scores;
  };
  std::vector<Target> targets;

  /// Over the targets that have each score.
  Scores mean() const { return mean_of(totals()); }

  /// Each score's sum and count. Those of the parts of a data set add up to those of the whole.
  std::vector<double> totals() const;
  static Scores mean_of(std::span<const double> totals);
};

/// Predicts the chains `first`, `first + stride`, ... whole, and scores each against its structure.
Evaluation evaluate(Predictor& predictor, const Dataset& dataset, int64_t first = 0,
                    int64_t stride = 1);

}  // namespace pleat
