#include "bio/records.h"

#include <cctype>

#include <fmt/format.h>

#include "base/text.h"

namespace pleat::bio {

std::vector<Record> split_records(std::string_view text) {
  std::vector<Record> records;
  int64_t number = 0;
  for (const std::string_view line : lines(text)) {
    ++number;
    if (line.starts_with('>')) {
      const std::string_view header = trim(line.substr(1));
      records.push_back({header.substr(0, header.find_first_of(" \t")), number});
    } else if (!line.empty() && line[0] != '#' && line[0] != ';') {
      if (records.empty()) {
        records.emplace_back();
      }
      records.back().body.push_back({number, line});
    }
  }
  return records;
}

std::string describe_character(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isprint(byte) != 0 ? fmt::format("'{}'", character)
                                 : fmt::format("byte 0x{:02X}", byte);
}

}  // namespace pleat::bio
