#pragma once

#include <span>

#include "base/files.h"
#include "bio/residues.h"
#include "bio/species.h"

namespace pleat::bio {

/// A multiple sequence alignment in the columns of its first row, the query.
struct Alignment {
  std::string query;          ///< Upper-case letters, as in the file
  std::vector<Token> tokens;  ///< [row, column]
  /// [row, column]: the residues that a row inserts before each column, which AlphaFold calls
  /// deletions.
  std::vector<uint16_t> deletions;
  /// All inserted residues of the file, those after the last column too.
  int64_t insertions = 0;
  std::vector<Species> species;  ///< For each row. Rows beyond these are of no known species.

  int64_t length() const { return std::ssize(query); }
  int64_t depth() const { return std::ssize(tokens) / length(); }
  std::span<const Token> row(int64_t index) const {
    return std::span(tokens).subspan(index * length(), length());
  }

  /// Adds the rows of another alignment of the same query.
  void append(const Alignment& other);
};

/// Reads every row of an A3M or Stockholm file, plain or gzipped. The query of ColabFold's complex
/// is its distinct chains end to end.
Alignment read_alignment(const Path& path);
/// The same for `text` that is already at hand, which errors call `path`.
Alignment parse_alignment(const Path& path, std::string_view text);

/// One of the distinct chains of a file, with its columns of every row.
struct DeclaredEntity {
  Alignment alignment;
  int64_t copies = 1;
};

/// The entities that ColabFold's A3M declares on its first line, "#8,6<TAB>2,1": their lengths, and
/// their copies. Row 0 is the queries. Any other alignment has one entity.
std::vector<DeclaredEntity> read_entities(const Path& path);

/// The alignment of a sequence with nothing else.
Alignment single_sequence(std::string_view sequence);

/// Keeps the first of the rows that have the same residues in every column.
Alignment without_repeats(const Alignment& alignment);

/// The alignment of `sequence`, in which the query of `part` begins at `start`. The other rows have
/// gaps around their columns.
Alignment widened(const Alignment& part, std::string_view sequence, int64_t start);

}  // namespace pleat::bio
