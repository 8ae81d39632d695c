#pragma once

#include "base/line_log.h"
#include "eval/result.h"
#include "predict/provenance.h"

namespace pleat {

/// The key of Pleat's version in a provenance.
inline constexpr const char* kReleaseKey = "pleat";

/// An evaluation that has reached its end.
struct Results {
  std::string title;  ///< What was evaluated
  Provenance provenance;
  std::vector<TargetResult> targets;
};

/// results.jsonl in an evaluation's folder, which never loses a score. Its first line has the
/// provenance, and each other a target's result, or the names of all targets once they are done.
class Journal {
 public:
  /// Fails if `folder` holds anything but an evaluation.
  static void check(const Path& folder);

  /// Starts an evaluation or takes up an earlier one, and locks it. If that one has any score, it
  /// must have the same settings, and none for a target that is not one of `names`.
  Journal(const Path& folder, const std::string& title, const Provenance& provenance,
          const std::vector<std::string>& names);

  /// The score that an earlier job gave this target, if its input is still the same. Any thread may
  /// ask.
  std::optional<TargetResult> find(const std::string& name, uint64_t input_digest) const;

  /// Any thread may add a result.
  void add(const TargetResult& result);
  void finish(const std::vector<std::string>& names);

 private:
  LineLog log_;
  std::map<std::string, TargetResult> earlier_;
};

/// It is an error if the evaluation in `folder` is not finished.
Results read_results(const Path& folder);

}  // namespace pleat
