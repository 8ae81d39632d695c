#pragma once

#include "ops/cuda/kernels/matrix.h"

namespace pleat::ops::cuda::kernels {

/// Writes `factor` for the elements that are kept, and 0 for the others.
struct DrawDropout {
  const int64_t* seed;
  int64_t site;
  int64_t threshold;
  float factor;
  int64_t count;
  void* factors;
  bool in_bfloat16;  ///< Or else float32
};

void launch(const DrawDropout& arguments);

}  // namespace pleat::ops::cuda::kernels
