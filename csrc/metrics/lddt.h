#pragma once

#include "bio/structure.h"

namespace pleat::metrics {

inline constexpr float kLddtRadius = 15;                              ///< Å
inline constexpr std::array<float, 4> kLddtThresholds{0.5, 1, 2, 4};  ///< Å

/// lDDT over alpha carbons (Mariani et al. 2013), from 0 to 1, pooled over the native's distances.
/// Residues correspond by position. Distances to atoms that the model lacks count as lost.
double lddt_ca(const bio::Chain& model, const bio::Chain& native);

}  // namespace pleat::metrics
