#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pleat::report {

/// A line of a run's metrics.jsonl.
struct MetricsRow {
  int64_t step;
  double seconds;  ///< Of training so far
  /// The other numbers, in the line's order. A null, which stands for a non-finite number, is NaN.
  std::vector<std::pair<std::string, double>> values;

  /// Nothing for a line that is blank or torn, or has no step.
  static std::optional<MetricsRow> parse(std::string_view line);
};

}  // namespace pleat::report
