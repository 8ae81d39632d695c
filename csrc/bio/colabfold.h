#pragma once

#include <span>

#include "bio/records.h"

/// How ColabFold's A3M describes a complex. Rows hold each distinct chain once, end to end.
namespace pleat::bio {

struct Declaration {
  int64_t length;
  int64_t copies;
};

/// What a first line such as "#8,6<TAB>2,1" declares. Nothing for any other line.
std::vector<Declaration> read_declarations(const Path& path, std::string_view text);

/// The columns of a row.
int64_t total_length(std::span<const Declaration> chains);

/// A row's upper-case letters and gaps.
std::string aligned_letters(const Record& row);

/// The chains' sequences end to end, each from the first row that has residues of it.
std::string find_queries(const Path& path, std::span<const Declaration> chains,
                         std::span<const Record> rows);

}  // namespace pleat::bio
