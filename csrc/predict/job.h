#pragma once

#include "predict/weights_sets.h"

namespace pleat {

/// The models of some targets, with each set of weights and each seed.
struct PredictionJob {
  std::vector<Target> targets;
  std::vector<int64_t> seeds;
  Path out;
  std::string extension = ".cif";  ///< Or ".pdb"
  Relaxer relaxer;                 ///< If given, each target's best model is relaxed
  /// Is told of each target's best model, whether this job made it or an earlier one.
  std::function<void(const Path& model, const Scores& scores)> on_result = [](auto&&...) {};
};

/// Numbers of targets.
struct Tally {
  int64_t skipped = 0;  ///< Finished before the job began
  int64_t failed = 0;   ///< Lacking a model or more
  int64_t unrelaxed = 0;
};

/// Makes what `job.out` lacks. A target that the weights, the format or its folder cannot take is
/// an InputError before anything is written. One that fails later is logged and counted.
Tally run_job(const PredictionJob& job, WeightsSets& weights);

}  // namespace pleat
