#pragma once

#include "data/dataset.h"
#include "predict/predictor.h"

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
    int64_t length;
    int64_t msa_rows;
    Scores scores;
  };
  std::vector<Target> targets;

  /// Over the targets that have each score.
  Scores mean() const;
};

/// Predicts every chain whole, and scores it against its structure.
Evaluation evaluate(Predictor& predictor, const Dataset& dataset);

}  // namespace pleat
