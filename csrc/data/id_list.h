#pragma once

#include "data/folder_index.h"

namespace pleat {

/// Ids as a user wrote them. Each names a structure file, or a chain of one.
struct IdList {
  Path file;  ///< Empty for the list of all the files in a folder
  Names ids;
  std::vector<int32_t> lines;  ///< Where each id is in `file`
};

/// A line that names one of `structures` is one id, whatever is in it. An empty list is an error.
IdList read_id_list(const Path& file, const FolderIndex& structures);

/// The number of the whole file that `id` names: by its name or, as `ls` and `find` write lists, by
/// its path. It is an error if several fit.
std::optional<size_t> file_named(std::string_view id, const FolderIndex& structures);

}  // namespace pleat
