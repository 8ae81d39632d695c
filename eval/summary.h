#pragma once

#include "eval/journal.h"

namespace pleat {

/// An evaluation against a baseline, over the targets that both scored against the same native.
struct PairedComparison {
  struct Pair {
    const TargetResult* baseline;
    const TargetResult* other;
  };
  /// One score, over the pairs that have it on both sides.
  struct Change {
    std::string score;
    double baseline_mean;
    Estimate difference;  ///< The other's less the baseline's
    int64_t higher;       ///< Targets
    int64_t lower;
  };

  std::string baseline_title;
  std::vector<Pair> pairs;
  std::vector<std::string> unpaired;  ///< The other targets of either
  std::vector<Change> changes;
};

/// The result points into both. It is an error if there is no pair.
PairedComparison compare(const Results& baseline, const Results& other);

struct Summary {
  int64_t count = 0;
  int64_t failed = 0;
  /// Over the targets that have each score, for the scores that any has.
  std::map<std::string, Estimate, std::less<>> means;
  std::optional<Calibration> plddt;  ///< Against lDDT-Cα, by residue
  std::optional<Calibration> ptm;    ///< Against TM-score, by target
  std::optional<PairedComparison> comparison;
};

Summary summarize(const Results& results);

}  // namespace pleat
