#pragma once

#include "bio/structure.h"

namespace pleat::metrics {

/// What makes a residue of the model the counterpart of one of the native.
enum class Match {
  kSequence,  ///< An alignment of the two sequences
  kNumber,    ///< The same author's number and insertion code
};

inline constexpr int kUnmatched = -1;

/// For each residue of a native chain, the place of its counterpart in the model's, or kUnmatched.
using ResidueMap = std::vector<int>;

ResidueMap match_residues(const bio::Chain& model, const bio::Chain& native, Match match);

}  // namespace pleat::metrics
