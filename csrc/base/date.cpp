#include "base/date.h"

#include <chrono>

#include "base/error.h"
#include "base/text.h"

namespace pleat {
namespace {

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

void check_date(std::string_view name, std::string_view date) {
  if (!date.empty() && !is_iso_date(date)) {
    fail("{} must be a date such as 2018-04-30, not '{}'", name, date);
  }
}

}  // namespace pleat
