#pragma once

#include <string>
#include <vector>

#include "runtime/tensor.h"

namespace pleat {

/// Parameters, their gradients and their moving average as views of three flat buffers, so that
/// work on all of them is one pass over memory.
class FlatParameters {
 public:
  struct Slot {
    std::string name;
    int64_t offset;
    int64_t end;  ///< The next slot's offset
    std::vector<int64_t> shape;

    /// `buffer` starts at `origin` of the flat buffers.
    Tensor in(const Tensor& buffer, int64_t origin = 0) const;
  };

  /// Moves the tensors, in this order, into the buffers.
  explicit FlatParameters(const std::vector<std::pair<std::string, Tensor>>& parameters);

  std::vector<Slot> slots;
  Tensor weights;
  Tensor gradients;
  Tensor average;
};

}  // namespace pleat
