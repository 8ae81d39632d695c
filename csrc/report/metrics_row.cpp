#include "report/metrics_row.h"

#include <cmath>

#include <nlohmann/json.hpp>

namespace pleat::report {

std::optional<MetricsRow> MetricsRow::parse(std::string_view line) {
  const auto json = nlohmann::ordered_json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (!json.contains("step") || !json["step"].is_number_integer()) {
    return std::nullopt;
  }
  MetricsRow row{.step = json["step"]};
  for (const auto& [name, value] : json.items()) {
    if (name == "seconds" && value.is_number()) {
      row.seconds = value;
    } else if (name != "step" && (value.is_number() || value.is_null())) {
      row.values.emplace_back(name, value.is_null() ? NAN : value.get<double>());
    }
  }
  return row;
}

}  // namespace pleat::report
