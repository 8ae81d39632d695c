#pragma once

#include "base/config.h"
#include "data/features.h"

namespace pleat {

struct DataConfig {
  Path root;
  /// Lists of ids in `root`, separated by commas. By default train.txt, or else every chain that
  /// is not for validation.
  std::string train;
  std::string valid;  ///< By default valid.txt, if there is one; "none" for no validation
  Path components;    ///< A Chemical Component Dictionary, for the atom encoder
  int64_t crop_size = 256;
  FeatureConfig features;
  int64_t workers = 2;  ///< Samples being made in the background at a time

  void describe(Settings& settings) {
    settings.add("root", root);
    settings.add("train", train);
    settings.add("valid", valid);
    settings.add("components", components);
    settings.add("crop_size", crop_size, {2});
    features.describe(settings);
    settings.add("workers", workers, {1, 256});
  }
};

}  // namespace pleat
