#pragma once

#include "bio/alignment.h"

namespace pleat::bio {

/// In place of a row, for a chain that has no relative in a species.
inline constexpr int64_t kNoRow = -1;

/// Pairs the rows of the chains' alignments as AlphaFold-Multimer does (Evans et al. 2021, section
/// 2.1): within a species, the rows most like their queries go together, then the next, and so on.
/// Returns [chain][paired row], the queries first, and then those that join the most chains.
std::vector<std::vector<int64_t>> pair_by_species(std::span<const Alignment* const> chains);

}  // namespace pleat::bio
