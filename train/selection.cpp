#include "train/selection.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include "base/error.h"
#include "base/text.h"

namespace pleat {
namespace {

/// The parts of the deepest module that `pattern` names rightly.
std::set<std::string> nearest_names(const std::vector<std::string>& names, std::string pattern) {
  std::set<std::string> parts;
  while (parts.empty() && !pattern.empty()) {
    pattern.pop_back();
    pattern.resize(pattern.rfind('.') + 1);
    for (const std::string& name : names) {
      if (name.starts_with(pattern)) {
        parts.insert(name.substr(0, name.find('.', pattern.size())));
      }
    }
  }
  return parts;
}

}  // namespace

std::set<std::string> select_parameters(const torch::nn::Module& module, std::string_view patterns,
                                        std::string_view key) {
  const std::vector<std::string> names = module.named_parameters().keys();
  std::set<std::string> chosen;
  for (const std::string_view piece : split(patterns, ',')) {
    const bool excludes = trim(piece).starts_with('!');
    const std::string pattern = lower_case(trim(trim(piece).substr(excludes ? 1 : 0)));
    const auto fits = [&, inside = pattern + ".*"](const std::string& name) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
             fnmatch(inside.c_str(), name.c_str(), 0) == 0;
    };
    if (!pattern.empty() && std::ranges::none_of(names, fits)) {
      fail("{}: '{}' fits no parameter; there are {}", key, pattern,
           fmt::join(nearest_names(names, pattern), ", "));
    }
    for (const std::string& name : names) {
      if (fits(name) && excludes) {
        chosen.erase(name);
      } else if (fits(name)) {
        chosen.insert(name);
      }
    }
  }
  return chosen;
}

}  // namespace pleat
