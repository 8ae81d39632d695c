#pragma once

#include <memory>

#include <nlohmann/json.hpp>

#include "base/line_log.h"
#include "report/event_writer.h"

namespace pleat {

/// "step", and then numbers by name.
using MetricsRow = nlohmann::ordered_json;

/// A run's metrics.jsonl, a row a step, and its copy for TensorBoard. While it is open, no other
/// process can open it.
class MetricsLog {
 public:
  explicit MetricsLog(Path file) : log_(std::move(file), "run") {}

  /// Drops what came after `step`, and any torn row. Rows cannot be added before this. `spare` is
  /// the row of `step`, in case the file has lost it.
  void rewind(int64_t step, std::string_view spare);

  void add(const MetricsRow& row);
  /// Adds numbers to the last row.
  void amend(const MetricsRow& numbers);
  /// Null while there is none.
  const MetricsRow& last() const { return last_; }

  void flush_to_disk() { log_.flush_to_disk(); }

 private:
  void show(const MetricsRow& numbers);

  LineLog log_;
  std::unique_ptr<report::EventWriter> events_;
  MetricsRow last_;
  size_t last_start_ = 0;
};

}  // namespace pleat
