#pragma once

#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pleat {

std::string lower_case(std::string_view text);

/// `text` without leading and trailing white space and NUL bytes.
std::string_view trim(std::string_view text);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The runs of characters between white space.
std::vector<std::string_view> words(std::string_view text);

/// The trimmed lines of `text`, blank ones included. They end at LF, CRLF or CR.
std::vector<std::string_view> lines(std::string_view text);

/// The number that is the whole of `text`.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

}  // namespace pleat
