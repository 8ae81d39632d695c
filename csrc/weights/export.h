#pragma once

#include "weights/weights.h"

namespace pleat {

/// Checks the weights against their config and writes them in float32 or bfloat16.
/// A peer's file gets the peer's config beside it, in `path`.json. It is an InputError, which says
/// why, if the format cannot hold the model or the precision.
void export_weights(const Weights& weights, WeightsFormat format, torch::Dtype dtype,
                    const Path& path);

}  // namespace pleat
