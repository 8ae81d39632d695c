#include "bio/records.h"

#include <cctype>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace pleat::bio {

std::vector<Record> split_records(std::string_view text) {
  std::vector<Record> records;
  int64_t number = 0;
  for (std::string_view line : lines(text)) {
    ++number;
    if (line.starts_with("\xEF\xBB\xBF>")) {  // Files joined by `cat` keep their byte-order marks.
      line.remove_prefix(line.find('>'));
    }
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

void check_record_count(const Path& path, std::string_view text) {
  int64_t records = 0;
  for (size_t at = text.find('>'); at != std::string_view::npos; at = text.find('>', at + 1)) {
    if (at == 0 || trim(text.substr(at - 1, 1)).empty()) {
      check_row_count(path, ++records);
    }
  }
}

void check_row_count(const Path& path, int64_t rows) {
  if (rows > limits::kRows) {
    fail("{}: too many sequences: the limit is {}", path, limits::kRows);
  }
}

void check_length(const Path& path, std::string_view name, int64_t residues) {
  if (residues > limits::kResidues) {
    fail("{}: '{}' is too long: the limit is {} residues", path, name, limits::kResidues);
  }
}

std::string describe_character(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isprint(byte) != 0 ? fmt::format("'{}'", character)
                                 : fmt::format("byte 0x{:02X}", byte);
}

}  // namespace pleat::bio
