#pragma once

#include "data/chain_files.h"
#include "data/groups.h"
#include "data/id_list.h"

namespace pleat {

/// Where the files of a data folder are: in Pleat's layout, or one of OpenProteinSet's. It reads no
/// structure and no alignment.
class Layout {
 public:
  explicit Layout(const Path& root);

  const Path& root() const { return root_; }
  const FolderIndex& structures() const { return structures_; }

  IdList all() const;
  /// `list` is looked for in the data folder first.
  IdList listed(const Path& list) const;
  bool has(const Path& list) const { return std::filesystem::exists(root_ / list); }

  struct Place {
    size_t structure;   ///< A number in structures()
    std::string chain;  ///< As written; empty if the id names the whole file
  };
  /// What an id of a list names. It is an error if there is no such file.
  Place locate(const IdList& list, size_t index) const;

  std::vector<Path> alignments_of(std::string_view id) const;
  ChainFiles files_of(std::string id, size_t structure, std::string chain) const;

 private:
  void read_duplicates(const Path& file);

  Path root_;
  FolderIndex structures_;
  FolderIndex alignments_;
  FolderIndex templates_;
  Groups duplicates_;  ///< Chains of one sequence, which share an alignment
  /// At each leader's place in `duplicates_`, the number of that alignment, or -1.
  std::vector<int32_t> shared_alignment_;
};

}  // namespace pleat
