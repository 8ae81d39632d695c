#include "data/folder_index.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace pleat {

FileKind file_kind(const Path& path) {
  using enum FileKind;
  static const std::map<std::string, FileKind> kKinds{
      {".cif", kStructure},       {".mmcif", kStructure},
      {".pdb", kStructure},       {".ent", kStructure},
      {".a3m", kAlignment},       {".sto", kAlignment},
      {".stk", kAlignment},       {".stockholm", kAlignment},
      {".fasta", kFasta},         {".fa", kFasta},
      {".faa", kFasta},           {".fas", kFasta},
      {".json", kTemplateMapping}};
  const auto found = kKinds.find(format_extension(path));
  return found == kKinds.end() ? kOther : found->second;
}

FolderIndex::FolderIndex(const Path& folder, FileKind kind) {
  if (!std::filesystem::is_directory(folder)) {
    return;
  }
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (!is_hidden && file_kind(entry.path()) == kind) {
      files_.emplace(lower_case(format_stem(entry.path())), entry.path());
    }
  }
}

std::optional<Path> FolderIndex::find(std::string_view name) const {
  std::vector<Path> exact;
  std::vector<Path> others;
  for (auto [entry, end] = files_.equal_range(lower_case(name)); entry != end; ++entry) {
    (format_stem(entry->second) == name ? exact : others).push_back(entry->second);
  }
  const std::vector<Path>& best = exact.empty() ? others : exact;
  if (best.size() > 1) {
    fail("{} and {} both fit the name '{}'; remove one", best[0], best[1], name);
  }
  return best.empty() ? std::nullopt : std::optional(best[0]);
}

std::vector<Path> FolderIndex::files() const {
  std::vector<Path> all;
  for (const auto& [name, path] : files_) {
    all.push_back(path);
  }
  std::ranges::sort(all);
  return all;
}

}  // namespace pleat
