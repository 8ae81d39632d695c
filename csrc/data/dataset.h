#pragma once

#include "bio/components.h"
#include "data/layout.h"

namespace pleat {

/// Chains to evaluate. One that cannot be read is there too, and fails when it is loaded.
using Dataset = std::vector<ChainFiles>;

/// A folder of structures and, optionally, alignments, templates and lists of ids.
class DataFolder {
 public:
  explicit DataFolder(const Path& root) : layout_(root) {}

  /// The chains of every structure file.
  Dataset all() const;
  /// The chains that a list names. `list` is looked for in this folder first. An id that names no
  /// file is an error.
  Dataset listed(const Path& list) const;
  bool has(const Path& list) const { return layout_.has(list); }

 private:
  Dataset chains_of(const IdList& list) const;

  Layout layout_;
};

int64_t count_unaligned(const Dataset& dataset);

/// What reading every chain of a data set has shown.
struct Survey {
  bio::Components::Wanted components;
};

/// Loads every chain on all threads, so that a bad file shows before any work starts.
Survey prepare(const Dataset& dataset);

}  // namespace pleat
