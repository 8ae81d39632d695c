#pragma once

#include "data/example.h"

namespace pleat {

/// The files that one chain is read from.
struct ChainFiles {
  std::string id;
  Path structure;
  std::string chain;             ///< The author's id in `structure`
  std::vector<Path> alignments;  ///< Merged in this order
  std::optional<Path> template_mapping;
  Path template_folder;
  std::string fault;  ///< Why the chain cannot be read, if that is known already

  /// The chain, from the cache unless its files have changed. Chains of one sequence share the
  /// cached copy of an alignment.
  Example load() const;
  /// `template_files` become the structures that the mapping leads to.
  Example load(std::vector<Path>& template_files) const;
};

/// Parses a file and caches all its protein chains, each with no alignment. It has at least one.
std::vector<Example> parse_chains(const Path& structure);

}  // namespace pleat
