#include "predict/provenance.h"

#include <fmt/format.h>

namespace pleat {

std::string difference(Provenance earlier, Provenance now) {
  Provenance all = now;
  all.insert(earlier.begin(), earlier.end());
  for (const auto& [key, value] : all) {
    if (earlier[key] != now[key]) {
      return fmt::format("{} '{}', not '{}'", key, earlier[key], now[key]);
    }
  }
  return {};
}

}  // namespace pleat
