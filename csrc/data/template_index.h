#pragma once

#include "data/folder_index.h"

namespace pleat {

/// The files in a folder that give templates: <name>.json, .hhr and .sto.
class TemplateIndex {
 public:
  TemplateIndex() = default;
  explicit TemplateIndex(const Path& folder)
      : kinds_{FolderIndex(folder, FileKind::kTemplateMapping),
               FolderIndex(folder, FileKind::kTemplateHits),
               FolderIndex(folder, FileKind::kAlignment)} {}

  /// The first of those that there is.
  std::optional<Path> find(std::string_view name) const {
    for (const FolderIndex& kind : kinds_) {
      std::optional<Path> file = kind.find(name);
      if (file && (file_kind(*file) != FileKind::kAlignment || format_extension(*file) == ".sto")) {
        return file;
      }
    }
    return std::nullopt;
  }

 private:
  std::vector<FolderIndex> kinds_;
};

}  // namespace pleat
