#pragma once

#include "bio/templates.h"

/// Comparisons of two sequences of upper-case letters.
namespace pleat::bio {

/// The first place from `start` on where `sequence` has `stretch`. X in either fits any letter, but
/// half of the letters must agree without its help.
std::optional<size_t> find_stretch(std::string_view sequence, std::string_view stretch,
                                   size_t start = 0);

struct PairwiseAlignment {
  Positions positions;  ///< In the chain
  int64_t identical = 0;
  /// By BLOSUM62 and BLAST's gap costs. Residues that have no atoms earn nothing.
  int64_t resolved_score = 0;
  double e_value = 0;  ///< How often chance would give that score
};

/// The best local alignment (Smith and Waterman 1981; Gotoh 1982), carried on to an end of either
/// sequence if that is within five residues. A gap opens for nothing at a break in the chain.
PairwiseAlignment align_to_chain(std::string_view query, const Chain& chain);

}  // namespace pleat::bio
