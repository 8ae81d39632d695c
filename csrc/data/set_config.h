#pragma once

#include "base/config.h"

namespace pleat {

/// Which chains of a data folder train, and how often.
struct SetConfig {
  Path root;
  /// Lists of ids in `root`, separated by commas. By default train.txt, or else every chain that
  /// is not for validation.
  std::string train;
  double weight = 1;  ///< Of this set among a run's sets

  int64_t min_length = 1;
  int64_t max_length = 0;        ///< 0 for no limit
  double min_resolution = 0;     ///< Å. A file that states none has 0.
  double max_resolution = 0;     ///< Å; 0 for no limit
  std::string min_release_date;  ///< "2018-04-30". Either date leaves out files that state none.
  std::string max_release_date;
  double max_residue_share = 1;  ///< Of a sequence, for its commonest amino acid
  bool require_alignment = false;
  /// Above 0, the structures are predictions, and residues of a lower pLDDT count as unresolved.
  double min_confidence = 0;

  Path clusters;  ///< Each cluster of this file is drawn equally often
  bool weight_by_length = false;

  void describe(Settings& settings) {
    settings.add("root", root);
    settings.add("train", train);
    settings.add("weight", weight, {0, 1e12});
    settings.add("min_length", min_length);
    settings.add("max_length", max_length, kNotNegative);
    settings.add("min_resolution", min_resolution);
    settings.add("max_resolution", max_resolution);
    settings.add("min_release_date", min_release_date);
    settings.add("max_release_date", max_release_date);
    settings.add("max_residue_share", max_residue_share, kProbability);
    settings.add("require_alignment", require_alignment);
    settings.add("min_confidence", min_confidence, {0, 100});
    settings.add("clusters", clusters);
    settings.add("weight_by_length", weight_by_length);
  }
};

}  // namespace pleat
