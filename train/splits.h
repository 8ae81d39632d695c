#pragma once

#include "data/dataset.h"
#include "train/config.h"

namespace pleat {

struct Splits {
  Dataset train;
  Dataset valid;
  // Once they are prepared:
  bio::Components components;      ///< Of both
  std::vector<float> resolutions;  ///< Of the training chains
};

Splits open_splits(const DataConfig& config);

/// The training and validation chains, all read once.
Splits prepared_splits(const RunConfig& config);

/// Tells the user what the chains lack.
void describe(const Splits& splits, const LossConfig& loss);

}  // namespace pleat
