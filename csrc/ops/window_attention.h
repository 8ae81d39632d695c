#pragma once

#include "runtime/context.h"

namespace pleat::ops {

/// Attention of each run of queries to the keys of its window (Abramson et al. 2024, Algorithm 7),
/// as [sample, atom, head, channel]. The samples share the windows and their biases.
struct WindowAttention {
  Tensor query;      ///< [sample, atom, head, channel]
  Tensor key;        ///< [sample, atom, head, channel]
  Tensor value;      ///< [sample, atom, head, channel]
  Tensor bias;       ///< [window, head, query, key]; the last window may overhang the atoms
  Tensor key_atoms;  ///< [window, key], int64: consecutive, but that the first or last may repeat
  Tensor key_mask;   ///< [window, key]
};

Tensor run(const WindowAttention& op, Kernels kernels);

}  // namespace pleat::ops
