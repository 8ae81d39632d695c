#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

#include "base/files.h"

namespace pleat {

/// A file that grows by lines, and whose lock keeps other jobs out of its folder.
class LineLog {
 public:
  /// Creates the file and its folder if need be. It is an InputError if another `job`, such as a
  /// "run", has it open.
  LineLog(Path path, std::string_view job);

  const Path& path() const { return path_; }

  /// Any thread may call this. A full disk is an InputError.
  void append(std::string_view line);
  void truncate(size_t bytes);
  void flush_to_disk();

 private:
  Path path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

}  // namespace pleat
