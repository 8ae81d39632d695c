#pragma once

#include <memory>

#include "bio/alignment.h"
#include "bio/assembly.h"
#include "bio/templates.h"

namespace pleat::bio {

/// What a job says of a protein's relatives. Where it says nothing, AlphaFold 3 would search.
struct Homologs {
  std::optional<Alignment> unpaired;  ///< The query alone if the job gives ""
  std::optional<Alignment> paired;    ///< Likewise; its rows are yet to be paired by species
  std::optional<std::vector<Template>> templates;
};

/// A job in AlphaFold 3's JSON.
struct FoldInput {
  std::string name;
  std::vector<int64_t> seeds;  ///< Only the server's dialect may leave them out
  Assembly assembly;           ///< Without atoms; molecules are in the file's order
  /// For each molecule; null unless it is a protein. The copies that one entry lists share them.
  std::vector<std::shared_ptr<const Homologs>> homologs;
  std::vector<Path> files;  ///< The alignments and templates that it names
};

/// Reads one job in the dialect alphafold3, or a list of them in AlphaFold Server's. Whether its
/// components and its bonds' atoms exist shows when it is tokenised.
std::vector<FoldInput> read_fold_inputs(const Path& path);

}  // namespace pleat::bio
