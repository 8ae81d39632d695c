#pragma once

#include <optional>
#include <span>

#include "bio/structure.h"

namespace pleat::metrics {

inline constexpr float kContactDistance = 8;  ///< Å, between beta carbons (alpha for glycine)
inline constexpr int64_t kContactSeparation = 24;

/// A residue's beta carbon, or glycine's alpha carbon. NaN, which is near nothing, if it is absent.
bio::Vec3 pseudo_beta(const bio::ResidueAtoms& atoms, char letter);

/// Of the L/5 resolved pairs at least kContactSeparation apart that `scores` ([L, L]) ranks
/// highest, the share that are in contact. Nothing if the chain has no such pair.
std::optional<double> contact_precision(std::span<const float> scores, const bio::Chain& native);

}  // namespace pleat::metrics
