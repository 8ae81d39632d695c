#include "data/id_list.h"

#include "base/error.h"
#include "base/text.h"

namespace pleat {
namespace {

/// A file's name may hold blanks and commas.
bool is_one_id(std::string_view line, const FolderIndex& structures) {
  const auto [entry, chain] = entry_and_chain(line);
  const bool is_file_name = !line.contains('/') && file_kind(line) == FileKind::kStructure;
  return !line.starts_with('#') &&
         (structures.contains(line) || (is_file_name && structures.contains(format_stem(line))) ||
          (structures.contains(entry) && ids_on(chain) == std::vector{chain}));
}

}  // namespace

IdList read_id_list(const Path& file, const FolderIndex& structures) {
  IdList list{.file = file};
  const std::string text = read_text(file);
  for (int32_t number = 0; const std::string_view line : lines(text)) {
    ++number;
    for (const std::string_view id :
         is_one_id(line, structures) ? std::vector{line} : ids_on(line)) {
      list.ids.add(id);
      list.lines.push_back(number);
    }
  }
  if (list.ids.size() == 0) {
    fail("{}: the list is empty", file);
  }
  return list;
}

std::optional<size_t> file_named(std::string_view id, const FolderIndex& structures) {
  const std::optional<size_t> number = structures.number_of(id);
  return !number && file_kind(id) == FileKind::kStructure ? structures.number_of(format_stem(id))
                                                          : number;
}

}  // namespace pleat
