#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/files.h"

namespace pleat {

enum class FileKind { kStructure, kAlignment, kFasta, kTemplateMapping, kOther };

/// What a file holds, by its extension.
FileKind file_kind(const Path& path);

/// The files of one kind in a folder, by name without extension. A missing folder is empty.
class FolderIndex {
 public:
  FolderIndex(const Path& folder, FileKind kind);

  /// The file of that name or, failing that, of that name in another letter case. It is an error
  /// if several fit equally well.
  std::optional<Path> find(std::string_view name) const;

  /// In alphabetical order.
  std::vector<Path> files() const;

 private:
  std::multimap<std::string, Path> files_;  ///< By lower-case name
};

}  // namespace pleat
