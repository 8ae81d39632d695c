#pragma once

#include <string>
#include <string_view>

namespace pleat::report {

/// A run's report.html: a curve for each number in its metrics.jsonl, and its config. The page's
/// size does not grow with the run: of a long one it reads an even sample of the rows, and every
/// row that has `valid_*` scores.
std::string training_report(std::string_view title, std::string_view metrics_jsonl,
                            std::string_view config_yaml);

}  // namespace pleat::report
