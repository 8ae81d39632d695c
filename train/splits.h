#pragma once

#include "bio/components.h"
#include "data/dataset.h"
#include "data/training_data.h"
#include "train/config.h"

namespace pleat {

/// The chains of a run or, for a multimer model, its whole entries.
struct Splits {
  Unit unit = Unit::kChain;
  TrainingData train;
  Dataset valid;
  bio::Components components;  ///< Of both
  /// Of the training chains' ids, sequences, order and weights. Where they lie makes no difference.
  uint64_t fingerprint = 0;
  std::map<float, int64_t> resolutions;  ///< How many training chains have each
  std::vector<std::string> remarks;      ///< What was kept, left out and skipped
};

/// Throws an InputError unless `data.root` names a folder.
void require_data_folder(const RunConfig& config);

/// Finds the chains and reads those that are new or changed. Unreadable ones are skipped, up to
/// `data.max_skipped`. Several processes may do this at once.
Splits prepared_splits(const RunConfig& config);

/// Tells the user what the run trains on, and what the chains lack.
void describe(const Splits& splits, const LossConfig& loss);

}  // namespace pleat
