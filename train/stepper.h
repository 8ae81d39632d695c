#pragma once

#include "data/prefetcher.h"
#include "train/backpropagator.h"
#include "train/gradient_sum.h"
#include "train/stages.h"

namespace pleat {

/// What a step leaves on the device, for when it is worth waiting for.
struct StepResult {
  int64_t step;
  std::vector<std::string_view> names;  ///< "loss", its terms, and "gradient_norm"
  Tensor values;                        ///< Of those, over all ranks
  std::vector<std::string> chains;      ///< This rank's
  Tensor losses;                        ///< [chain]
};

/// Takes a run's steps: draws this rank's share of each batch, sums the gradients over the ranks,
/// and updates the weights. It waits for a GPU only where the Backpropagator does.
class Stepper {
 public:
  struct Parts {
    const Stages& stages;
    const Splits& splits;
    const Execution& execution;
    const Ranks& ranks;
    TensorSums& sums;
    AlphaFold model;
    Optimizer& optimizer;
  };

  /// `done` steps have been taken.
  Stepper(const Parts& parts, int64_t done);

  StepResult next();

 private:
  /// The samples are numbered over all steps, among this rank's.
  Sample load(int64_t number) const;
  void enter_stage(const RunConfig& stage);

  Parts parts_;
  int64_t step_;
  const RunConfig* stage_;
  bool uses_graphs_;
  int64_t samples_;  ///< A step's, on this rank
  std::unique_ptr<Backpropagator> backpropagator_;
  GradientSum gradient_sum_;
  Prefetcher<Sample> loader_;
};

}  // namespace pleat
