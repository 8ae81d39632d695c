#pragma once

#include "model/alphafold.h"

namespace pleat {

/// Overwrites some of a model's random weights so that, from the first step, the pair
/// representation holds projections of the covariance of the alignment's columns. That is where
/// contacts show, and from AlphaFold's own start a short run never finds it. The weights stay free.
///
/// It is an InputError if the extra-MSA stack is too narrow or too short for this.
void start_from_covariance(AlphaFold& model, Seed seed);

}  // namespace pleat
