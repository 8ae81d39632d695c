#pragma once

#include <optional>

#include "bio/alignment.h"
#include "bio/templates.h"

namespace pleat {

/// Everything known about one chain, before any sampling.
struct Example {
  std::string name;
  /// Without repeated rows. Its query is the chain's sequence.
  bio::Alignment alignment;
  std::vector<bio::Template> templates;
  std::optional<bio::Chain> structure;
  float resolution = 0;      ///< Å; 0 if unknown
  std::string release_date;  ///< "1999-04-08"; empty if unknown
};

/// Reads the alignment of `sequence`, which comes from `sequence_file`. It is an error, naming both
/// files, if the alignment's query is another sequence.
bio::Alignment read_alignment_of(std::string_view sequence, const Path& sequence_file,
                                 const Path& alignment_file);

}  // namespace pleat
