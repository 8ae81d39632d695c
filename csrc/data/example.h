#pragma once

#include <optional>

#include "bio/alignment.h"
#include "bio/assembly.h"
#include "bio/templates.h"
#include "data/crop.h"

namespace pleat {

/// One of the chains that lie end to end in a complex.
struct ChainSpan {
  std::string id;
  int64_t length = 0;
  int64_t entity = 0;  ///< From 0, in order of appearance. Chains of one sequence share it.
};

inline constexpr int32_t kPairedRow = -1;

/// Everything known about a chain or a complex, before any sampling. In a complex, the alignment,
/// each template and the structure hold all chains end to end.
struct Example {
  std::string name;
  /// Without repeated rows. Its query is the sequence.
  bio::Alignment alignment;
  std::vector<bio::Template> templates;
  std::optional<bio::Chain> structure;
  float resolution = 0;           ///< Å; 0 if unknown
  std::string release_date;       ///< "1999-04-08"; empty if unknown
  std::vector<ChainSpan> chains;  ///< May be empty for one chain: see chains_of()
  /// For each row of a complex's alignment, the one entity that it covers, or kPairedRow.
  std::vector<int32_t> row_entities;
  Path structure_file;  ///< If it is from a data set
  /// For an all-atom model. Its proteins are the chains above, in their order, and there may be
  /// none.
  std::optional<bio::Assembly> assembly;
};

/// One chain or more.
std::vector<ChainSpan> chains_of(const Example& example);

/// One for each residue, centred on the true alpha carbon.
std::vector<Column> columns_of(const Example& example);

/// Cuts apart chains that lie end to end. What is empty in `joined` is empty in each.
std::vector<bio::Chain> split_chains(const bio::Chain& joined, std::span<const ChainSpan> chains);

/// Reads the alignment of `sequence`, which comes from `sequence_file`. It is an error, naming both
/// files, if the alignment's query is another sequence.
bio::Alignment read_alignment_of(std::string_view sequence, const Path& sequence_file,
                                 const Path& alignment_file);

}  // namespace pleat
