#include "data/folder_index.h"

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/text.h"

namespace pleat {
namespace {

namespace fs = std::filesystem;

/// Visits all but the hidden entries of a folder, if there is such a folder.
void for_each_entry(const Path& folder, const auto& visit) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    return;
  }
  for (fs::directory_iterator entry(folder, error); entry != end(entry); entry.increment(error)) {
    if (const std::string name = entry->path().filename(); !name.starts_with('.')) {
      visit(*entry, name);
    }
  }
  if (error) {
    fail("{}: cannot read: {}", folder, error.message());
  }
}

/// What a folder holds, in no order.
struct Listing {
  Names names;
  Names paths;  ///< Within the folder

  Listing(const Path& folder, FileKind kind, Arrangement arrangement) {
    using enum Arrangement;
    for_each_entry(folder, [&](const fs::directory_entry& entry, const std::string& name) {
      std::error_code broken_link;
      if (arrangement == kDivided) {
        add_files(folder, name, kind, "");
      } else if (arrangement == kNested) {
        add_files(folder, name + "/pdb", kind, name);
        add_files(folder, name + "/cif", kind, name);
      } else if (file_kind(name) == kind) {
        add(format_stem(name), name);
      } else if (arrangement == kFlatOrFolder && entry.is_directory(broken_link)) {
        add(name, name);
      }
    });
  }

  void add(std::string_view name, std::string_view path) {
    names.add(name);
    paths.add(path);
  }

  /// Adds the files of an inner folder, under `name` or, if that is empty, under their own.
  void add_files(const Path& folder, const std::string& inner, FileKind kind,
                 const std::string& name) {
    for_each_entry(folder / inner, [&](const fs::directory_entry&, const std::string& file) {
      if (file_kind(file) == kind) {
        add(name.empty() ? format_stem(file) : name, inner + "/" + file);
      }
    });
  }
};

std::string pattern_of(std::string path, std::string_view name) {
  for (size_t at = path.find(name); at != std::string::npos; at = path.find(name, at + 1)) {
    path.replace(at, name.size(), 1, '\0');
  }
  return path;
}

}  // namespace

FolderIndex::FolderIndex(Path folder, FileKind kind, Arrangement arrangement)
    : folder_(std::move(folder)) {
  const Listing listing(folder_, kind, arrangement);
  std::vector<uint32_t> order(listing.names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t place) { return listing.paths[place]; });
  Names names;
  pattern_of_.reserve(order.size());
  for (const uint32_t place : order) {
    names.add(listing.names[place]);
    pattern_of_.push_back(
        patterns_.number_of(pattern_of(std::string(listing.paths[place]), listing.names[place])));
  }
  names_ = NameIndex(names);
}

Path FolderIndex::file(size_t number) const {
  return folder_ /
         fmt::to_string(fmt::join(split(patterns_[pattern_of_[number]], '\0'), name(number)));
}

std::vector<Path> FolderIndex::files() const {
  std::vector<Path> all(size());
  for (size_t number = 0; number < size(); ++number) {
    all[number] = file(number);
  }
  return all;
}

std::optional<Path> FolderIndex::find(std::string_view name) const {
  const std::optional<size_t> number = number_of(name);
  return number ? std::optional(file(*number)) : std::nullopt;
}

std::optional<size_t> FolderIndex::number_of(std::string_view name) const {
  const std::vector<size_t> best = names_.find(name);
  if (best.size() > 1) {
    fail("{} and {} both fit the name '{}'; remove one", file(best[0]), file(best[1]), name);
  }
  return best.empty() ? std::nullopt : std::optional(best[0]);
}

}  // namespace pleat
