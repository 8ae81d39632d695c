#pragma once

#include "train/eigenbasis.h"
#include "train/flat_parameters.h"
#include "train/optimizer_config.h"

namespace pleat {

/// Adam or SOAP for the parameters that share a learning rate.
class Adam {
 public:
  /// `slots` are some of `flat`'s, in order.
  Adam(const FlatParameters& flat, const std::vector<FlatParameters::Slot>& slots,
       const OptimizerConfig& config, double rate_factor);

  /// Scalars on the device.
  struct Scalars {
    Tensor divisor;  ///< Of the gradients
    Tensor skip;     ///< 1 if the weights must stay as they are, else 0
    Tensor updates;  ///< The steps that were not skipped, this one included
  };

  /// Of the gradients of these parameters.
  Tensor squared_norm() const;
  void step(int64_t step, const Scalars& scalars);

  /// Views of the moments and the like, as <kind>/<parameter>.
  const NamedTensors& state() const { return state_; }

 private:
  void add_run(const FlatParameters& flat, std::span<const FlatParameters::Slot> run);
  void add_eigenbasis(const FlatParameters& flat, std::span<const FlatParameters::Slot> matrices);

  OptimizerConfig config_;
  double rate_factor_;
  Tensors own_gradients_;  ///< Runs of the flat buffer
  Tensors matrices_;
  std::vector<Eigenbasis> bases_;
  // What LibTorch's fused Adam works on: runs of the flat buffers, and each basis's tensors.
  Tensors weights_;
  Tensors gradients_;
  Tensors first_moments_;
  Tensors second_moments_;
  NamedTensors state_;
};

}  // namespace pleat
