#pragma once

#include "data/features.h"
#include "data/set_config.h"

namespace pleat {

/// The main set, whose folder also has the validation chains, and what holds for all sets.
struct DataConfig : SetConfig {
  std::string valid;  ///< By default valid.txt, if there is one; "none" for no validation
  /// Further sets to mix in, by name. One with no root has the main set's.
  std::map<std::string, SetConfig> sets;
  double max_skipped = 0.05;  ///< The share of a set's chains that may be unreadable
  Path components;            ///< A Chemical Component Dictionary, for the atom encoder
  int64_t crop_size = 256;
  double spatial_fraction = 0.5;  ///< Of the crops of complexes, those about an interface
  FeatureConfig features;
  /// Whether to leave out templates that may be a chain itself, or are not older than it.
  bool filter_templates = true;
  std::string max_template_date;  ///< "2018-04-30", for training and validation alike
  int64_t workers = 2;            ///< Samples being made in the background at a time

  void describe(Settings& settings) {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    SetConfig::describe(settings);
    settings.add("valid", valid);
    settings.add("sets", sets);
    settings.add("max_skipped", max_skipped, kProbability);
    settings.add("components", components);
    settings.add("crop_size", crop_size, {2});
    settings.add("spatial_fraction", spatial_fraction, kProbability);
    features.describe(settings);
    settings.add("filter_templates", filter_templates);
    settings.add("max_template_date", max_template_date);
    settings.add("workers", workers, {1, 256});
  }
};

}  // namespace pleat
