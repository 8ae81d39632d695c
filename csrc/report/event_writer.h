#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

#include "base/files.h"

namespace pleat::report {

/// Seconds since 1970.
double wall_time();

/// Writes scalars for TensorBoard.
class EventWriter {
 public:
  /// Empties the event files of earlier writers in `folder`, and starts one that holds the rows of
  /// `metrics_jsonl`, dated as if the last were written now. So a run that goes back to a
  /// checkpoint shows each step once, even in a TensorBoard that stays open.
  explicit EventWriter(const Path& folder, std::string_view metrics_jsonl = {});

  /// `wall_time` is in seconds since 1970. Steps must not go down.
  void add(int64_t step, double wall_time, std::string_view name, double value);
  /// Writes what has been added. What is added but not flushed is lost with the writer.
  void flush();

 private:
  void replay(std::string_view metrics_jsonl);
  void end_step();
  void write_record(std::string_view event);

  Path path_;
  std::ofstream file_;
  // A step's scalars share one event, which halves the file.
  int64_t step_ = 0;
  double wall_time_ = 0;
  std::string summary_;
};

}  // namespace pleat::report
