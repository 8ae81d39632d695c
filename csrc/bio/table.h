#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

/// Reading the embedded files of tables/.
namespace pleat::bio::table {

using Row = std::vector<std::string_view>;

/// The words of each line that is neither blank nor a '#' comment.
inline std::vector<Row> rows(std::string_view text) {
  std::vector<Row> found;
  for (const std::string_view line : lines(text)) {
    if (!line.empty() && !line.starts_with('#')) {
      found.push_back(words(line));
    }
  }
  return found;
}

inline double number(std::string_view word) { return std::stod(std::string(word)); }

}  // namespace pleat::bio::table
