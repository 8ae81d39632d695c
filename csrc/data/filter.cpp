#include "data/filter.h"

#include <chrono>

#include "base/error.h"
#include "base/text.h"

namespace pleat {
namespace {

/// Dates of this form compare as their texts do.
bool is_iso_date(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') {
    return false;
  }
  const auto year = parse_number<uint16_t>(text.substr(0, 4));
  const auto month = parse_number<uint8_t>(text.substr(5, 2));
  const auto day = parse_number<uint8_t>(text.substr(8));
  return year && month && day && (std::chrono::year(*year) / *month / *day).ok();
}

}  // namespace

Filter::Filter(SetConfig config, std::string_view section) : config_(std::move(config)) {
  for (const auto& [key, date] : {std::pair{"min_release_date", config_.min_release_date},
                                  {"max_release_date", config_.max_release_date}}) {
    if (!date.empty() && !is_iso_date(date)) {
      fail("{}.{} must be a date such as 2018-04-30, not '{}'", section, key, date);
    }
  }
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
      {"require_alignment", config_.require_alignment && finding.files.alignments.empty()},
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
