#pragma once

#include "data/chain_files.h"

namespace pleat {

/// Chains to evaluate. One that cannot be read may be there too, and fails when it is loaded.
using Dataset = std::vector<ChainFiles>;

inline int64_t count_unaligned(const Dataset& dataset) {
  return std::ranges::count_if(
      dataset, [](const ChainFiles& chain) { return chain.fault.empty() && chain.is_unaligned(); });
}

}  // namespace pleat
