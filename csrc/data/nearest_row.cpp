#include "data/nearest_row.h"

#include <algorithm>
#include <array>

namespace pleat {
namespace {

using bio::Token;

constexpr int64_t kBlock = 128;
constexpr int64_t kColumnsPerByte = 255;  ///< As many matches as a byte can count
constexpr Token kMatchesNothing = 255;

__attribute__((target_clones("avx2", "default"))) std::array<int32_t, kBlock> count_matches(
    const Token* block, std::span<const Token> row) {
  std::array<int32_t, kBlock> totals{};
  for (int64_t first = 0; first < std::ssize(row); first += kColumnsPerByte) {
    std::array<uint8_t, kBlock> matches{};
    const int64_t last = std::min(first + kColumnsPerByte, std::ssize(row));
    for (int64_t column = first; column < last; ++column) {
      for (int64_t centre = 0; centre < kBlock; ++centre) {
        matches[centre] += block[column * kBlock + centre] == row[column] ? 1 : 0;
      }
    }
    std::ranges::transform(totals, matches, totals.begin(), std::plus());
  }
  return totals;
}

}  // namespace

NearestRow::NearestRow(std::span<const Token> centres, int64_t columns)
    : count_(std::ssize(centres) / columns),
      blocks_((count_ + kBlock - 1) / kBlock * kBlock * columns, kMatchesNothing) {
  for (int64_t centre = 0; centre < count_; ++centre) {
    for (int64_t column = 0; column < columns; ++column) {
      if (const Token token = centres[centre * columns + column]; token < bio::kGap) {
        blocks_[(centre / kBlock * columns + column) * kBlock + centre % kBlock] = token;
      }
    }
  }
}

int64_t NearestRow::operator()(std::span<const Token> row) const {
  int64_t nearest = 0;
  int32_t most = 0;
  for (int64_t first = 0; first < count_; first += kBlock) {
    const auto matches = count_matches(&blocks_[first * row.size()], row);
    if (const auto best = std::ranges::max_element(matches); *best > most) {
      most = *best;
      nearest = first + (best - matches.begin());
    }
  }
  return nearest;
}

std::vector<int64_t> NearestRow::all(std::span<const Token> row) const {
  std::vector<int64_t> nearest;
  int32_t most = 0;
  for (int64_t first = 0; first < count_; first += kBlock) {
    const auto matches = count_matches(&blocks_[first * row.size()], row);
    if (const int32_t best = std::ranges::max(matches); best > most) {
      most = best;
      nearest.clear();
    }
    for (int64_t centre = first; centre < std::min(first + kBlock, count_); ++centre) {
      if (matches[centre - first] == most) {
        nearest.push_back(centre);
      }
    }
  }
  return nearest;
}

}  // namespace pleat
