#pragma once

#include <cstdio>

#include "train/config.h"

namespace pleat {

/// How far a run has come.
struct Position {
  int64_t step = 0;
  double seconds = 0;
};

/// A run's config.yaml, metrics.jsonl and checkpoints/, locked against other processes.
class RunFolder {
 public:
  /// The config of the run in `path`, if there is one.
  static std::optional<RunConfig> read_config(const Path& path);

  /// Throws an InputError unless `path` is unused, or holds a run that `config` continues.
  static void check(const Path& path, RunConfig config);

  RunFolder(Path path, RunConfig config);

  /// Loads the newest checkpoint, if there is one, and drops the metrics that came after it.
  Position restore(const Optimizer& optimizer);
  void save(const Optimizer& optimizer, Position position);

  /// Adds a line to metrics.jsonl.
  void record(std::string_view row);
  /// Replaces the line that was recorded last.
  void replace_last(std::string_view row);

 private:
  Path path_;
  RunConfig config_;
  size_t last_row_size_ = 0;
  std::unique_ptr<FILE, int (*)(FILE*)> metrics_;  ///< Also holds the lock
};

}  // namespace pleat
