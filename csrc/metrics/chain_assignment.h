#pragma once

#include "metrics/dockq.h"

namespace pleat::metrics {

/// Gives each native chain one of its `candidates`, or none if they run short, so that the sum of
/// DockQ over `interfaces` is highest. A tie goes to the best superposition of the whole.
/// Up to eight chains a side, every assignment is tried; beyond that it is a beam search.
std::vector<ChainPair> assign_chains(const bio::Structure& model, const bio::Structure& native,
                                     const Candidates& candidates,
                                     std::span<const Interface> interfaces);

}  // namespace pleat::metrics
