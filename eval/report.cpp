#include "eval/report.h"

#include <iomanip>
#include <sstream>

#include <nlohmann/json.hpp>

namespace pleat {
namespace {

std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) {
    text.insert(0, "'");
  }
  if (text.find_first_of(",;\"\r\n") == std::string::npos) {
    return text;
  }
  return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

}  // namespace

std::string summary_json(const Evaluation& evaluation) {
  nlohmann::ordered_json summary{{"count", evaluation.targets.size()}};
  const Scores means = evaluation.mean();
  for (const auto& [name, score] : Scores::kColumns) {
    const std::optional<double>& mean = means.*score;
    summary["mean"][name] = mean ? nlohmann::ordered_json(*mean) : nullptr;
  }
  return summary.dump(2) + "\n";
}

std::string targets_csv(const Evaluation& evaluation) {
  std::string csv = "target,length,msa_rows";
  for (const auto& [name, score] : Scores::kColumns) {
    csv += fmt::format(",{}", name);
  }
  for (const Evaluation::Target& target : evaluation.targets) {
    csv += fmt::format("\n{},{},{}", csv_text(target.name), target.length, target.msa_rows);
    for (const auto& [name, score] : Scores::kColumns) {
      const std::optional<double>& value = target.scores.*score;
      csv += value ? fmt::format(",{:.4f}", *value) : ",";
    }
  }
  return csv + "\n";
}

}  // namespace pleat
