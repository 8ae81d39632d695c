#pragma once

#include "geometry/atoms.h"

namespace pleat::loss {

/// Keeps a model that is unsure of an interface from laying its chains over each other (Evans et
/// al. 2021, equation 1): the mean, over ordered pairs of chains, of the square of how much more
/// than 4 Å too near their centres are, in units of 20 Å. This waits for the device.
/// alpha_carbons: [residue, 3]; truth and chain: [residue].
Tensor centre_of_mass(const Tensor& alpha_carbons, const Atoms& truth, const Tensor& chain);

}  // namespace pleat::loss
