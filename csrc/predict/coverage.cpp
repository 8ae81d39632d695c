#include "predict/coverage.h"

#include <algorithm>
#include <cmath>

namespace pleat {
namespace {

struct Row {
  std::span<const bio::Token> tokens;
  std::vector<int32_t> chains;  ///< That it has residues in
  float identity = 0;

  Row(std::span<const bio::Token> row, std::span<const bio::Token> query,
      std::span<const report::ChainLength> all_chains)
      : tokens(row) {
    int64_t columns = 0;
    int64_t identical = 0;
    for (int64_t place = 0, start = 0; place < std::ssize(all_chains); ++place) {
      const int64_t length = all_chains[place].length;
      if (std::ranges::count(row.subspan(start, length), bio::kGap) < length) {
        chains.push_back(static_cast<int32_t>(place));
        columns += length;
        for (int64_t column = start; column < start + length; ++column) {
          identical += row[column] == query[column] ? 1 : 0;
        }
      }
      start += length;
    }
    identity = static_cast<float>(identical) / static_cast<float>(std::max<int64_t>(columns, 1));
  }

  bool precedes(const Row& other) const {
    if (chains.size() != other.chains.size()) {
      return chains.size() > other.chains.size();
    }
    return chains != other.chains ? chains < other.chains : identity > other.identity;
  }
};

/// The item in the middle of part `part`, when `items` are cut into `parts`.
int64_t middle(int64_t part, int64_t parts, int64_t items) {
  return (2 * part + 1) * items / (2 * parts);
}

}  // namespace

Coverage::Coverage(std::span<const bio::Token> tokens,
                   std::span<const report::ChainLength> chains) {
  const int64_t length = report::total_length(chains);
  sequences = std::ssize(tokens) / length;
  std::vector<Row> rows;
  rows.reserve(sequences);
  std::vector<int32_t> counts(length);
  for (int64_t index = 0; index < sequences; ++index) {
    const std::span<const bio::Token> row = tokens.subspan(index * length, length);
    rows.emplace_back(row, tokens.first(length), chains);
    for (int64_t column = 0; column < length; ++column) {
      counts[column] += row[column] != bio::kGap ? 1 : 0;
    }
  }
  depth.assign(counts.begin(), counts.end());
  std::ranges::stable_sort(rows, &Row::precedes);

  const int64_t lines = std::min(sequences, report::kMostCells);
  identity.columns = std::min(length, report::kMostCells);
  for (int64_t line = 0; line < lines; ++line) {
    const Row& row = rows[middle(line, lines, sequences)];
    for (int64_t cell = 0; cell < identity.columns; ++cell) {
      const bool is_gap = row.tokens[middle(cell, identity.columns, length)] == bio::kGap;
      identity.values.push_back(is_gap ? NAN : row.identity);
    }
  }
}

}  // namespace pleat
