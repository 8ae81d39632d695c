#pragma once

#include "data/example.h"
#include "data/folder_index.h"

namespace pleat {

/// The sequence of each of an example's chains.
std::vector<std::string> sequences_of(const Example& example);

/// The alignments in a folder, which are found by their names or by their queries.
class AlignmentLibrary {
 public:
  /// A chain or a complex that wants an alignment.
  struct Query {
    std::vector<std::string> names;  ///< That its file may have, the likeliest first
    std::vector<std::string> sequences;
    Path file;  ///< That gives the sequences
  };

  struct Found {
    Example example;
    std::vector<Path> files;
  };

  explicit AlignmentLibrary(const Path& folder) : index_(folder, FileKind::kAlignment) {}

  /// In alphabetical order, less those for pairing.
  std::vector<Path> files() const;
  /// The file of the first of `names` that has one, as it is or made safe.
  std::optional<Path> named(std::span<const std::string> names) const;

  /// The named file if it is of these sequences, and else all files that are, merged. It is an
  /// InputError if there are none, and the named file is of something else than one of the chains.
  std::optional<Found> read(const Query& query);
  /// The rows for pairing that lie beside a chain's files. Empty if there are none.
  bio::Alignment read_pairing(const Query& query, std::span<const Path> files) const;

 private:
  const std::vector<Path>& with_query(std::span<const std::string> sequences);

  FolderIndex index_;
  /// Filled when it is first needed.
  std::optional<std::map<std::string, std::vector<Path>>> by_query_;
};

}  // namespace pleat
