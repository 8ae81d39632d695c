#pragma once

#include "bio/residues.h"
#include "report/picture.h"

namespace pleat {

/// Where an alignment's rows reach, and how like the query they are.
struct Coverage {
  /// Rows that span the most chains come first, and among equals those most like the query. A row's
  /// identity counts the chains that it has residues in. Large alignments are sampled evenly.
  report::Heatmap identity;
  int64_t sequences = 0;
  std::vector<float> depth;  ///< [residue]: the rows that are no gap there

  /// tokens: [row, residue], with the query first and `chains` end to end.
  Coverage(std::span<const bio::Token> tokens, std::span<const report::ChainLength> chains);
};

}  // namespace pleat
