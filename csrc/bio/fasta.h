#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace pleat::bio {

struct FastaRecord {
  std::string name;                 ///< The header's first word
  std::vector<std::string> chains;  ///< Upper-case letters; ':' separates them in the file
};

/// Reads FASTA, plain or gzipped.
std::vector<FastaRecord> read_fasta(const Path& path);

}  // namespace pleat::bio
