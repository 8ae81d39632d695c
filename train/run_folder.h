#pragma once

#include "train/config.h"
#include "train/metrics_log.h"

namespace pleat {

/// How far a run has come.
struct Position {
  int64_t step = 0;
  double seconds = 0;
};

/// A run's config, metrics, checkpoints and report, locked against other processes.
class RunFolder {
 public:
  /// The config of the run in `path`, if there is one.
  static std::optional<RunConfig> read_config(const Path& path);

  /// Throws an InputError unless `path` is unused, or holds a run that `config` continues.
  static void check(const Path& path, RunConfig config);

  /// `data_fingerprint` stands for the training chains; a run cannot go on with others.
  RunFolder(Path path, RunConfig config, uint64_t data_fingerprint);

  /// Loads the newest sound checkpoint, if there is one, and takes the folder back to its step.
  Position restore(const Optimizer& optimizer);
  void save(const Optimizer& optimizer, Position position);
  /// Replaces the best checkpoint, unless that has scored as high.
  void save_if_best(const Optimizer& optimizer, Position position, double score);

  MetricsLog& metrics() { return metrics_; }
  void write_report() const;

 private:
  TensorFile checkpoint(const Optimizer& optimizer, Position position, const Path& file) const;
  void set_aside_after(int64_t step) const;
  double read_best_score() const;

  Path path_;
  RunConfig config_;
  std::string data_fingerprint_;
  MetricsLog metrics_;
  std::optional<double> best_score_;  ///< Once it has been read or saved
};

}  // namespace pleat
