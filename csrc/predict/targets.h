#pragma once

#include <functional>
#include <variant>

#include "data/batch.h"
#include "data/example.h"

namespace pleat {

/// Where the sequences of FASTA files, and all targets, find what else they need.
struct TargetSources {
  Path msas;  ///< Holds <name>.a3m or <name>.sto
  /// Whether a sequence with no alignment there is predicted alone, and not refused.
  bool single_sequence = false;
  Path templates;  ///< Holds <name>.json and the structure files that it names
};

struct Target {
  std::string name;    ///< As the user wrote it
  std::string folder;  ///< A safe file name, unlike any other target's
  std::function<std::variant<Example, Batch>()> load;
};

/// The targets in a FASTA file, an alignment, an .npz of AlphaFold's features, or a folder of FASTA
/// files and alignments.
std::vector<Target> find_targets(const Path& input, const TargetSources& sources);

}  // namespace pleat
