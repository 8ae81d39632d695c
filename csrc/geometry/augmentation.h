#pragma once

#include "base/random.h"
#include "geometry/rigid.h"

namespace pleat {

/// Standard normal float32 values on the CPU. A longer first axis leaves the earlier ones the same.
Tensor random_normal(torch::IntArrayRef shape, Seed seed);

/// Frames [count] with uniform rotations, and translations of 1 Å's deviation along each axis.
Rigid random_frames(int64_t count, Seed seed);

/// Centres each sample of `points`, [sample or 1, point, 3], and moves it by a random frame of its
/// own (Abramson et al. 2024, Algorithm 19). Points are zero where `mask`, [point], is.
Tensor centre_and_move(const Tensor& points, const Tensor& mask, int64_t samples, Seed seed);

}  // namespace pleat
