#include "bio/colabfold.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace pleat::bio {

std::vector<Declaration> read_declarations(const Path& path, std::string_view text) {
  text = trim(text);
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  if (!line.starts_with('#') || line.find_first_not_of("0123456789, \t", 1) != line.npos) {
    return {};
  }
  const std::vector<std::string_view> fields = words(line.substr(1));
  if (fields.size() != 2 && !line.contains(',')) {
    return {};
  }
  const auto refuse = [&] {
    fail("{}:1: expected each chain's length and then its copies, as in '#8,6 2,1', not '{}'", path,
         line);
  };
  if (fields.size() > 2) {
    refuse();
  }
  const std::vector<std::string_view> lengths = split(fields[0], ',');
  const std::vector<std::string_view> copies =
      fields.size() == 2 ? split(fields[1], ',')
                         : std::vector<std::string_view>(lengths.size(), "1");
  if (copies.size() != lengths.size()) {
    refuse();
  }
  std::vector<Declaration> chains;
  int64_t residues = 0;
  for (size_t index = 0; index < lengths.size(); ++index) {
    const Declaration chain{parse_number<int32_t>(lengths[index]).value_or(0),
                            parse_number<int32_t>(copies[index]).value_or(0)};
    if (chain.length == 0 || chain.copies == 0) {
      refuse();
    }
    residues += chain.length * chain.copies;
    check_length(path, line, residues);
    chains.push_back(chain);
  }
  return chains;
}

int64_t total_length(std::span<const Declaration> chains) {
  int64_t total = 0;
  for (const Declaration& chain : chains) {
    total += chain.length;
  }
  return total;
}

std::string aligned_letters(const Record& row) {
  std::string letters;
  for (const Line& line : row.body) {
    std::ranges::copy_if(line.text, std::back_inserter(letters),
                         [](char c) { return c == '-' || (c >= 'A' && c <= 'Z'); });
  }
  return letters;
}

std::string find_queries(const Path& path, std::span<const Declaration> chains,
                         std::span<const Record> rows) {
  std::string queries;
  for (int64_t number = 1; const Declaration& chain : chains) {
    const auto part_of = [&](const Record& row) {
      const std::string letters = aligned_letters(row);
      if (std::ssize(letters) != total_length(chains)) {
        fail("{}:{}: row '{}' has {} columns, but the first line declares {}", path, row.line,
             row.name, letters.size(), total_length(chains));
      }
      return letters.substr(queries.size(), chain.length);
    };
    const auto first = std::ranges::find_if(rows, [&](const Record& row) {
      return part_of(row).find_first_not_of('-') != std::string::npos;
    });
    if (first == rows.end()) {
      fail("{}: no row has residues of chain {} of the first line", path, number);
    }
    const std::string query = part_of(*first);
    if (query.contains('-')) {
      fail("{}:{}: row '{}' is the first of chain {}, so it must be its query, but it has gaps",
           path, first->line, first->name, number);
    }
    queries += query;
    ++number;
  }
  return queries;
}

}  // namespace pleat::bio
