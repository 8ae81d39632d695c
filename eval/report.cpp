#include "eval/report.h"

#include <iomanip>
#include <sstream>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace pleat {
namespace {

using Json = nlohmann::ordered_json;

std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) {
    text.insert(0, "'");
  }
  if (text.find_first_of(",;\"\r\n") == std::string::npos) {
    return text;
  }
  return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

Json or_null(const auto& optional) { return optional ? Json(*optional) : Json(); }

Json describe(const std::optional<Calibration>& calibration) {
  if (!calibration) {
    return nullptr;
  }
  Json json{{"count", calibration->count},
            {"bias", calibration->bias},
            {"mean_absolute_error", calibration->mean_absolute_error},
            {"calibration_error", calibration->calibration_error},
            {"pearson", or_null(calibration->pearson)}};
  for (const auto& [count, predicted, actual] : calibration->bins) {
    json["bins"].push_back({{"count", count}, {"predicted", predicted}, {"actual", actual}});
  }
  return json;
}

Json describe(const PairedComparison& comparison) {
  Json json{{"baseline", comparison.baseline_title},
            {"paired", comparison.pairs.size()},
            {"unpaired", comparison.unpaired}};
  for (const PairedComparison::Change& change : comparison.changes) {
    json["scores"][change.score] = {{"count", change.difference.count},
                                    {"baseline_mean", change.baseline_mean},
                                    {"difference", change.difference.mean},
                                    {"interval", or_null(change.difference.interval)},
                                    {"higher", change.higher},
                                    {"lower", change.lower}};
  }
  return json;
}

}  // namespace

std::string summary_json(const Results& results, const Summary& summary) {
  Json json{{"count", summary.count},
            {"scored", summary.count - summary.failed},
            {"failed", summary.failed}};
  for (const std::string& score : score_names()) {
    const auto found = summary.means.find(score);
    const bool has_mean = found != summary.means.end();
    json["mean"][score] = has_mean ? Json(found->second.mean) : Json();
    json["interval"][score] = has_mean ? or_null(found->second.interval) : Json();
    json["counts"][score] = has_mean ? found->second.count : 0;
  }
  json["calibration"] = {{"plddt", describe(summary.plddt)}, {"ptm", describe(summary.ptm)}};
  json["failures"] = Json::array();
  for (const TargetResult& target : results.targets) {
    if (target.failed()) {
      json["failures"].push_back({{"target", target.name}, {"error", target.error}});
    }
  }
  if (summary.comparison) {
    json["comparison"] = describe(*summary.comparison);
  }
  return json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

std::string targets_csv(const Results& results) {
  const auto if_known = [](int64_t count) { return count > 0 ? fmt::to_string(count) : ""; };
  std::string csv = fmt::format("target,length,msa_rows,{},error\n", fmt::join(score_names(), ","));
  for (const TargetResult& target : results.targets) {
    csv += fmt::format("{},{},{}", csv_text(target.name), if_known(target.length),
                       if_known(target.msa_rows));
    for (const std::string& score : score_names()) {
      const std::optional<double> value = target.score(score);
      csv += value ? fmt::format(",{:.4f}", *value) : ",";
    }
    csv += "," + csv_text(target.error) + "\n";
  }
  return csv;
}

}  // namespace pleat
