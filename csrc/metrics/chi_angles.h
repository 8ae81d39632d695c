#pragma once

#include "metrics/chain_pair.h"
#include "metrics/tally.h"

namespace pleat::metrics {

inline constexpr double kChiTolerance = 40;  ///< Degrees

/// The side-chain torsions within kChiTolerance of the native's.
struct ChiAccuracy {
  Tally chi1;
  Tally all;  ///< χ1 to χ4, pooled
};

/// Checks each angle whose four atoms both structures have, in residues of the same type. A half
/// turn of a symmetric group is no error.
ChiAccuracy chi_accuracy(std::span<const ResiduePair> residues);

}  // namespace pleat::metrics
