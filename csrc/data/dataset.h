#pragma once

#include "bio/components.h"
#include "data/example.h"
#include "data/folder_index.h"

namespace pleat {

/// The files that one chain is read from.
struct ChainFiles {
  std::string id;
  Path structure;
  std::optional<Path> alignment;
  std::optional<Path> template_mapping;
  Path template_folder;

  /// The chain, from the cache unless its files have changed.
  Example load() const;
};

using Dataset = std::vector<ChainFiles>;

/// A folder with structures/ and, optionally, msas/, templates/, mmcif/ and lists of ids.
class DataFolder {
 public:
  explicit DataFolder(const Path& root);

  /// A chain for each structure file.
  Dataset all() const;
  /// The chains that a list names, one a line. `list` is looked for in this folder first.
  Dataset listed(const Path& list) const;
  bool has(const Path& list) const;

 private:
  ChainFiles files_of(const std::string& id, const Path& structure) const;

  Path root_;
  FolderIndex structures_;
  FolderIndex alignments_;
  FolderIndex templates_;
};

int64_t count_unaligned(const Dataset& dataset);

/// What reading every chain of a data set has shown.
struct Survey {
  bio::Components::Wanted components;
  std::vector<float> resolutions;
};

/// Fills the cache on all threads, so that a bad file shows before any work starts.
Survey prepare(const Dataset& dataset);

}  // namespace pleat
