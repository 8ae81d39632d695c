#pragma once

#include <memory>

#include "runtime/ranks.h"
#include "runtime/tensor.h"

namespace pleat {

/// Sums tensors over all ranks in the background: by NCCL between GPUs, and by MPI between CPUs.
class TensorSums {
 public:
  /// `ranks` must outlive the result.
  static std::unique_ptr<TensorSums> make(const Ranks& ranks, torch::Device device);

  virtual ~TensorSums() = default;

  /// Starts to replace `tensor`, contiguous float32, by its sum. Until finish(), leave it and the
  /// Ranks alone.
  virtual void start(const Tensor& tensor) = 0;
  /// Work that follows sees the sums. On a GPU the host does not wait.
  virtual void finish() = 0;
};

}  // namespace pleat
