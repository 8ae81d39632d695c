#pragma once

#include <functional>
#include <memory>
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

using TargetInput = std::variant<Example, Batch>;

struct Target {
  std::string name;    ///< As the user wrote it
  std::string folder;  ///< A safe file name, unlike any other target's
  std::function<std::shared_ptr<const TargetInput>()> load;
};

/// The targets in a FASTA file, an alignment, an .npz of AlphaFold's features, or a folder of FASTA
/// files and alignments. All are read and checked here. The first `kept_bytes` of them stay in
/// memory, and `load` reads the others again.
std::vector<Target> find_targets(const Path& input, const TargetSources& sources,
                                 int64_t kept_bytes = int64_t{1} << 30);

}  // namespace pleat
