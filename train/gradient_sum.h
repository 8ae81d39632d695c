#pragma once

#include "model/alphafold.h"
#include "runtime/tensor_sums.h"
#include "train/flat_parameters.h"

namespace pleat {

/// Sums a model's gradients over the ranks, most of them while the backward pass is still running.
///
/// The flat buffer is in the order of the forward pass, which the backward pass retraces. So once
/// it has reached an Evoformer block, all that lies behind that block in the buffer is final.
class GradientSum {
 public:
  GradientSum(const AlphaFold& model, const FlatParameters& flat, TensorSums& sums);
  GradientSum(const GradientSum&) = delete;
  GradientSum& operator=(const GradientSum&) = delete;
  ~GradientSum();

  /// Says that the next backward pass is the step's last, and is not a recorded one.
  void overlap_next_pass() { overlaps_ = true; }
  /// Sums what is left. Work that follows sees all the sums.
  void finish();

 private:
  void start_from(int64_t offset);

  Tensor gradients_;
  TensorSums& sums_;
  std::vector<std::pair<Tensor, unsigned>> hooks_;
  bool overlaps_ = false;
  int64_t started_;  ///< From here to the end
};

}  // namespace pleat
