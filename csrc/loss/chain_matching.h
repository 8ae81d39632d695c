#pragma once

#include "data/crop.h"

namespace pleat::loss {

/// Decides which true chain each predicted chain stands for, among those of its entity and length
/// (after Evans et al. 2021, Supplement 7.3). Each pair of a predicted and a true chain is tried as
/// the anchor of a superposition, the other chains then take the nearest copies, and the choice
/// with the least RMSD wins. So the order of identical chains makes no difference, on either side.
///
/// `cropped` are columns of `truth`, and `predicted` has the centre of each, in Å. Returns the
/// column of `truth` that each is to be compared with.
std::vector<int64_t> match_chains(std::span<const Column> truth, std::span<const int64_t> cropped,
                                  std::span<const bio::Vec3> predicted);

}  // namespace pleat::loss
