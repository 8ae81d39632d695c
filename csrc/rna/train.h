#pragma once

#include <functional>

#include "rna/train_config.h"

namespace pleat::rna {

/// How θ stood after an epoch of likelihood or a round of constraint generation.
struct Round {
  int64_t round;  ///< 0 is the start, Turner 1999.
  std::string method;
  double objective;
  double f_measure;  ///< The mean over the validation sequences
  double rmse;       ///< On the measurements, in kcal/mol; 0 if there are none
};

/// Trains in `folder`, or goes on from the last round that was finished there, and returns the
/// round with the best F-measure. Its parameters are in `folder`/best.par. `report` is called once
/// a round is saved.
Round train(TrainConfig config, const Path& folder,
            const std::function<void(const Round&)>& report);

}  // namespace pleat::rna
