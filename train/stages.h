#pragma once

#include "train/config.h"

namespace pleat {

/// A run's config as its stages change it. A stage keeps the changes of those before it.
class Stages {
 public:
  /// Throws an InputError if a stage changes a key that it may not, or two start together.
  explicit Stages(const RunConfig& config);

  /// Steps count from 1. All steps of a stage get the same object.
  const RunConfig& at(int64_t step) const { return std::prev(configs_.upper_bound(step))->second; }

 private:
  std::map<int64_t, RunConfig> configs_;  ///< By their first step
};

}  // namespace pleat
