#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// The layout that FASTA and A3M share.
namespace pleat::bio {

struct Line {
  int64_t number;  ///< From 1
  std::string_view text;
};

struct Record {
  std::string_view name;  ///< The header's first word
  int64_t line;           ///< Where the header is; 0 for what comes before any header
  std::vector<Line> body;
};

/// Splits `text` at its '>' lines. Blank lines and comments ('#', ';') are left out.
std::vector<Record> split_records(std::string_view text);

/// A character for a message: "'*'", or "byte 0xC2" if it cannot be printed.
std::string describe_character(char character);

}  // namespace pleat::bio
