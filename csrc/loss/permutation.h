#pragma once

#include "data/batch.h"

namespace pleat::loss {

/// The labels of a batch that has its whole truth, with identical chains exchanged so as to fit the
/// predicted `alpha_carbons`, [residue, 3]. This waits for the device.
Labels permuted_labels(const Batch& batch, const Tensor& alpha_carbons);

}  // namespace pleat::loss
