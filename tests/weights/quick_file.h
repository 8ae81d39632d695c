#pragma once

#include <fstream>

#include "base/files.h"

namespace pleat::testing {

/// For tests that write thousands of files: write_file waits for the disk, and so does truncation.
inline void write_quickly(const Path& path, const std::string& bytes) {
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace pleat::testing
