#pragma once

#include "model/atom_norms.h"

namespace pleat {

/// A SwiGLU layer under an adaptive LayerNorm (Abramson et al. 2024, Algorithm 25).
class ConditionedTransitionImpl : public torch::nn::Module {
 public:
  ConditionedTransitionImpl(int64_t channels, int64_t factor);

  /// Adds its update to `input`: [..., atom, channel].
  Tensor forward(const Tensor& input, const SingleConditioning& conditioning,
                 const Context& context);

 private:
  AdaptiveLayerNorm norm_;
  Linear gate_;
  Linear expand_;
  Linear contract_;
  Linear branch_gate_;
};
TORCH_MODULE(ConditionedTransition);

}  // namespace pleat
