#pragma once

#include <optional>
#include <vector>

#include "base/file_kind.h"
#include "data/names.h"

namespace pleat {

/// Where in a folder the file for NAME lies.
enum class Arrangement {
  kFlat,          ///< NAME.cif
  kFlatOrFolder,  ///< NAME.a3m, or a whole folder NAME/
  kDivided,       ///< ab/NAME.cif, as in a mirror of the PDB
  kNested,        ///< NAME/pdb/any.pdb or NAME/cif/any.cif, as in OpenProteinSet
};

/// The files of one kind in a folder, by name without extension, and numbered in alphabetical
/// order. A missing folder is empty.
class FolderIndex {
 public:
  FolderIndex() = default;
  FolderIndex(Path folder, FileKind kind, Arrangement arrangement = Arrangement::kFlat);

  const Path& folder() const { return folder_; }
  size_t size() const { return names_.size(); }
  std::string_view name(size_t number) const { return names_[number]; }
  Path file(size_t number) const;
  std::vector<Path> files() const;

  /// The file of that name or, failing that, of that name in another letter case. It is an error
  /// if several fit equally well.
  std::optional<Path> find(std::string_view name) const;
  /// That file's number.
  std::optional<size_t> number_of(std::string_view name) const;
  /// Whether one file or more fits the name.
  bool contains(std::string_view name) const { return !names_.find(name).empty(); }

 private:
  Path folder_;
  NameIndex names_;
  /// Paths within the folder, with a NUL in place of the name. Few are distinct.
  Vocabulary patterns_;
  std::vector<uint32_t> pattern_of_;
};

}  // namespace pleat
