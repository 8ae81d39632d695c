#pragma once

#include "base/config.h"
#include "base/random.h"
#include "runtime/tensor.h"

namespace pleat {

struct LoraConfig {
  std::string parameters;  ///< The matrices among these get an adapter
  int64_t rank = 8;
  double alpha = 8;

  void describe(Settings& settings) {
    settings.add("parameters", parameters);
    settings.add("rank", rank, {1, 4096});
    settings.add("alpha", alpha, kPositive);
  }
};

/// A low-rank adapter (LoRA, Hu et al. 2022): weight = base + alpha / rank · up · down. The model's
/// weight always holds the merged sum, so its kernels, its average and its exports are a plain
/// model's.
class Adapter {
 public:
  /// `up` starts at zero, so `weight`, [output, input], stays as it is.
  Adapter(Tensor weight, const LoraConfig& config, Seed seed);

  /// Sets the gradients of `up` and `down` from the weight's, by the chain rule.
  void pull_gradient() const;
  /// Sets the weight from `up` and `down`.
  void merge() const;

  Tensor base;
  Tensor up;    ///< [output, rank]
  Tensor down;  ///< [rank, input]

 private:
  Tensor weight_;
  double scale_;
};

}  // namespace pleat
