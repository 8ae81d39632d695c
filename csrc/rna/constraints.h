#pragma once

#include "rna/quadratic_program.h"

namespace pleat::rna {

/// What constraint generation (Andronescu et al. 2007) carries from round to round.
struct Constraints {
  /// Where θ started. The ridge pulls towards it, and rare features stay there.
  Vector centre;
  /// For each training sequence, the predictions that its known structure should beat, in
  /// dot-bracket. None is ever dropped: θ would return to the mistakes of the first rounds.
  std::vector<std::vector<std::string>> rivals;

  /// Folds each training sequence, and keeps the predictions that are wrong.
  void generate(const Problem& problem, const Vector& theta);
  QuadraticProgram program(const Problem& problem) const;
};

}  // namespace pleat::rna
