#include "bio/records.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_map>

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
      const std::string_view name = header.substr(0, header.find_first_of(" \t"));
      records.push_back({name, number, {}, header.substr(name.size())});
    } else if (!line.empty() && line[0] != '#' && line[0] != ';') {
      if (records.empty()) {
        records.emplace_back();
      }
      records.back().body.push_back({number, line});
    }
  }
  return records;
}

bool is_annotation(std::string_view name) {
  constexpr std::array<std::string_view, 5> kNames{"ss_pred", "ss_conf", "ss_dssp", "sa_dssp",
                                                   "aa_pred"};
  return std::ranges::contains(kNames, name);
}

bool is_stockholm(std::string_view text) {
  return lower_case(trim(text).substr(0, 11)) == "# stockholm";
}

std::vector<Record> stockholm_rows(const Path& path, std::string_view text) {
  std::vector<Record> rows;
  std::unordered_map<std::string_view, size_t> row_of_name;
  std::unordered_map<std::string_view, std::string_view> descriptions;
  int64_t number = 0;
  bool ended = false;
  for (const std::string_view line : lines(text)) {
    ++number;
    if (line.starts_with("#=GS")) {
      if (const auto fields = words(line); fields.size() > 3 && fields[2] == "DE") {
        descriptions.try_emplace(fields[1], line.substr(fields[3].data() - line.data()));
      }
    }
    if (line.empty() || line[0] == '#') {
      continue;
    }
    if (ended) {
      fail("{}:{}: a second alignment follows the '//' line; keep only one", path, number);
    }
    ended = line == "//";
    if (!ended) {
      const std::string_view name = line.substr(0, line.find_first_of(" \t"));
      const auto [entry, is_new] = row_of_name.try_emplace(name, rows.size());
      if (is_new) {
        rows.push_back({name, number});
        check_row_count(path, std::ssize(rows));
      }
      rows[entry->second].body.push_back({number, trim(line.substr(name.size()))});
    }
  }
  if (!ended) {
    fail("{}: the Stockholm file is truncated: it has no closing '//' line", path);
  }
  for (Record& row : rows) {
    if (const auto found = descriptions.find(row.name); found != descriptions.end()) {
      row.description = found->second;
    }
  }
  return rows;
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
