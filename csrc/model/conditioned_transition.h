#pragma once

#include "model/adaptive_norm.h"

namespace pleat {

/// contract(swish(gate(x)) ∘ expand(x)), whose layers belong to the module that holds it.
class SwiGlu {
 public:
  SwiGlu(torch::nn::Module& parent, int64_t channels, int64_t factor, Init last);

  Tensor operator()(const Tensor& input, const Context& context);

 private:
  Linear gate_;
  Linear expand_;
  Linear contract_;
};

/// SwiGLU under a LayerNorm (Abramson et al. 2024, Algorithm 11).
class GatedTransitionImpl : public torch::nn::Module {
 public:
  GatedTransitionImpl(int64_t channels, int64_t factor);

  /// Adds its update to `input`: [..., channel].
  Tensor forward(const Tensor& input, const Context& context);

 private:
  LayerNorm norm_;
  SwiGlu layers_;
};
TORCH_MODULE(GatedTransition);

struct TransitionSteering {
  Modulation norm;
  Tensor gate;  ///< Of the branch, before its sigmoid
};

/// SwiGLU under an adaptive LayerNorm (Algorithm 25).
class ConditionedTransitionImpl : public torch::nn::Module {
 public:
  ConditionedTransitionImpl(int64_t channels, int64_t conditioning_channels, int64_t factor);

  TransitionSteering steer(const SingleConditioning& conditioning, const Context& context);

  /// Adds its update to `input`: [..., position, channel].
  Tensor forward(const Tensor& input, const TransitionSteering& steering, const Context& context);

 private:
  AdaptiveLayerNorm norm_;
  SwiGlu layers_;
  Linear branch_gate_;
};
TORCH_MODULE(ConditionedTransition);

}  // namespace pleat
