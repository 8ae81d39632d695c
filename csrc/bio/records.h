#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

/// Named sequences, as FASTA, A3M and Stockholm files lay them out.
namespace pleat::bio {

struct Line {
  int64_t number;  ///< From 1
  std::string_view text;
};

struct Record {
  std::string_view name;  ///< The header's first word
  int64_t line;           ///< Where the header is; 0 for what comes before any header
  std::vector<Line> body;
  std::string_view description;  ///< The rest of the header
};

/// Splits `text` at its '>' lines. Blank lines and comments ('#', ';') are left out.
std::vector<Record> split_records(std::string_view text);

/// HH-suite stores secondary structure and accessibility as rows, under these names.
bool is_annotation(std::string_view name);

bool is_stockholm(std::string_view text);

/// Gathers each name's lines from all the blocks of a Stockholm file.
std::vector<Record> stockholm_rows(const Path& path, std::string_view text);

/// Fails if `text` has more '>' lines than the limit, before they take any memory.
void check_record_count(const Path& path, std::string_view text);

/// Fails if an alignment or a FASTA file has more rows than the limit.
void check_row_count(const Path& path, int64_t rows);

/// Fails if the sequence called `name` is longer than the limit.
void check_length(const Path& path, std::string_view name, int64_t residues);

/// A character for a message: "'*'", or "byte 0xC2" if it cannot be printed.
std::string describe_character(char character);

}  // namespace pleat::bio
