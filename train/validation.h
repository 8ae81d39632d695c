#pragma once

#include "runtime/ranks.h"
#include "train/metrics_log.h"
#include "train/splits.h"

namespace pleat {

/// The mean scores of the averaged weights, as "valid_<score>", in float32 as `pleat eval` gives
/// them. Each rank scores a share of the chains.
///
/// Whole chains may not fit where crops do: those are named and left out. Any other failure of the
/// model is reported, and the result is empty.
MetricsRow validate(const Optimizer& optimizer, const ModelCard& card, const Splits& splits,
                    Execution execution, const Ranks& ranks, int64_t step);

}  // namespace pleat
