#include "data/filter.h"

#include <fmt/format.h>

#include "base/date.h"

namespace pleat {

Filter::Filter(SetConfig config, std::string_view section) : config_(std::move(config)) {
  check_date(fmt::format("{}.min_release_date", section), config_.min_release_date);
  check_date(fmt::format("{}.max_release_date", section), config_.max_release_date);
}

std::string_view Filter::objection(const Finding& finding) const {
  const ChainSummary& chain = finding.summary;
  const std::string& date = chain.release_date;
  const std::string& last_date = config_.max_release_date;
  const std::initializer_list<std::pair<std::string_view, bool>> tests{
      {"min_length", chain.length < config_.min_length},
      {"max_length", config_.max_length > 0 && chain.length > config_.max_length},
      {"min_resolution", chain.resolution < static_cast<float>(config_.min_resolution)},
      {"max_resolution",
       config_.max_resolution > 0 && chain.resolution > static_cast<float>(config_.max_resolution)},
      {"min_release_date", date < config_.min_release_date},
      {"max_release_date", !last_date.empty() && (date.empty() || date > last_date)},
      {"max_residue_share",
       static_cast<double>(chain.commonest) / chain.length > config_.max_residue_share},
      {"require_alignment", config_.require_alignment && finding.files.is_unaligned()},
      {"min_confidence",
       config_.min_confidence > 0 && chain.highest_b_factor < config_.min_confidence}};
  for (const auto& [key, objects] : tests) {
    if (objects) {
      return key;
    }
  }
  return {};
}

}  // namespace pleat
