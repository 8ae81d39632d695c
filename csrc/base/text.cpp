#include "base/text.h"

#include <algorithm>
#include <cctype>

namespace pleat {
namespace {

using namespace std::string_view_literals;
constexpr std::string_view kBlanks = " \t\r\n\f\v\0"sv;

void for_each_piece(std::string_view text, char separator, const auto& visit) {
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    visit(text.substr(start, end - start));
    start = end + 1;
  }
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for_each_piece(text, separator, [&](std::string_view piece) { pieces.push_back(piece); });
  return pieces;
}

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> found;
  for (text = trim(text); !text.empty(); text = trim(text.substr(found.back().size()))) {
    found.push_back(text.substr(0, text.find_first_of(kBlanks)));
  }
  return found;
}

std::vector<std::string_view> lines(std::string_view text) {
  std::vector<std::string_view> found;
  found.reserve(std::ranges::count(text, '\n') + 1);
  for_each_piece(text, '\n', [&](std::string_view piece) {
    if (piece.ends_with('\r')) {
      piece.remove_suffix(1);
    }
    for_each_piece(piece, '\r', [&](std::string_view line) { found.push_back(trim(line)); });
  });
  return found;
}

}  // namespace pleat
