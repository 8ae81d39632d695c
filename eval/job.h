#pragma once

#include "eval/journal.h"

namespace pleat {

struct JobTarget {
  std::string name;
  /// Of all the input that `assess` will read.
  std::function<uint64_t()> digest;
  std::function<TargetResult()> assess;
};

struct EvaluationJob {
  std::string title;
  Provenance provenance;
  std::vector<JobTarget> targets;
  int64_t threads = 1;  ///< The number of targets that are assessed at a time
};

/// Assesses the targets that the journal in `folder` has no current score for. One that throws is
/// reported, and counts as failed.
Results run_job(const EvaluationJob& job, const Path& folder);

}  // namespace pleat
