#pragma once

#include <optional>
#include <span>

#include <fmt/format.h>

#include "base/files.h"

namespace pleat {

/// "name", "name_2", "name_3": what the first, second and third of one name are called.
inline std::string numbered(const std::string& name, int64_t repeat) {
  return repeat == 1 ? name : fmt::format("{}_{}", name, repeat);
}

/// The file that `index` has for the first of `names` that has one, as it is or made safe.
std::optional<Path> find_by_names(const auto& index, std::span<const std::string> names) {
  for (const std::string& name : names) {
    for (const std::string& spelling : {name, safe_file_name(name)}) {
      if (std::optional<Path> file = index.find(spelling)) {
        return file;
      }
    }
  }
  return std::nullopt;
}

}  // namespace pleat
