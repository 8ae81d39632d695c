#pragma once

#include "model/layers.h"

namespace pleat {

/// A LayerNorm without parameters.
Tensor standardize(const Tensor& input, const Context& context);

/// A LayerNorm with a scale but no offset, then a linear layer without a bias.
class NormalizedProjectionImpl : public torch::nn::Module {
 public:
  NormalizedProjectionImpl(int64_t inputs, int64_t outputs, Init init);

  /// The operation on `input`, yet to be run.
  ops::Linear of(const Tensor& input) const;
  Tensor forward(const Tensor& input, const Context& context) const;

 private:
  Tensor scale_;
  Linear projection_;
};
TORCH_MODULE(NormalizedProjection);

/// What steers a transformer's layers, as it is and standardized once for all of them.
/// Both are [..., position, channel].
struct SingleConditioning {
  Tensor plain;
  Tensor standardized;
};

/// An adaptive LayerNorm's scale, before its sigmoid, and offset: [..., position, channel].
struct Modulation {
  Tensor scale;
  Tensor offset;

  /// standardized: [sample, position, channel], from standardize().
  Tensor operator()(const Tensor& standardized, const Context& context) const;
};

/// A LayerNorm whose scale and offset come from the conditioning (Abramson et al. 2024,
/// Algorithm 26).
class AdaptiveLayerNormImpl : public torch::nn::Module {
 public:
  AdaptiveLayerNormImpl(int64_t channels, int64_t conditioning_channels);

  Modulation forward(const SingleConditioning& conditioning, const Context& context) const;

 private:
  Tensor conditioning_scale_;
  Linear gate_;
  Linear offset_;
};
TORCH_MODULE(AdaptiveLayerNorm);

/// The layer whose sigmoid scales a residual branch. It starts mostly closed (adaLN-Zero).
Linear branch_gate(int64_t channels, int64_t conditioning_channels);

}  // namespace pleat
