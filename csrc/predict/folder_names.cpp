#include "predict/folder_names.h"

#include <set>

#include "base/text.h"
#include "predict/file_names.h"
#include "predict/result_folder.h"

namespace pleat {
namespace {

/// The folders that earlier jobs may have given these targets, by the digest of their input.
std::multimap<uint64_t, std::string> earlier_folders(std::span<const Target> targets,
                                                     const Path& out) {
  std::set<std::string> names;
  for (const Target& target : targets) {
    names.insert(safe_file_name(target.name));
  }
  std::set<std::string> folders;
  if (std::filesystem::is_directory(out)) {
    for (const Path& path : std::filesystem::directory_iterator(out)) {
      const std::string folder = path.filename();
      if (names.contains(folder) || names.contains(folder.substr(0, folder.rfind('_')))) {
        folders.insert(folder);
      }
    }
  }
  std::multimap<uint64_t, std::string> by_input;
  for (const std::string& folder : folders) {
    if (const std::optional<uint64_t> input = ResultFolder::input_of(out / folder)) {
      by_input.emplace(*input, folder);
    }
  }
  return by_input;
}

/// Whether `folder` is `name`, or that with a number. A user's "name_old" is not.
bool is_folder_of(const std::string& folder, const std::string& name) {
  return folder == name ||
         (folder.starts_with(name + "_") && parse_number<int64_t>(folder.substr(name.size() + 1)));
}

}  // namespace

std::vector<Path> choose_folders(std::span<const Target> targets, const Path& out) {
  const std::multimap<uint64_t, std::string> earlier = earlier_folders(targets, out);
  std::vector<Path> folders(targets.size());
  std::set<std::string> taken;  // In lower case, as some file systems ignore it
  const auto offer = [&](size_t index, const std::string& folder) {
    if (folders[index].empty() && taken.insert(lower_case(folder)).second) {
      folders[index] = out / folder;
    }
  };
  for (size_t index = 0; index < targets.size(); ++index) {
    for (auto [found, end] = earlier.equal_range(targets[index].digest); found != end; ++found) {
      if (is_folder_of(found->second, safe_file_name(targets[index].name))) {
        offer(index, found->second);
      }
    }
  }
  std::map<std::string, int64_t> repeats;
  for (size_t index = 0; index < targets.size(); ++index) {
    const std::string name = safe_file_name(targets[index].name);
    while (folders[index].empty()) {
      offer(index, numbered(name, ++repeats[name]));
    }
  }
  return folders;
}

}  // namespace pleat
