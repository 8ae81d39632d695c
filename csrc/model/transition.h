#pragma once

#include "model/layers.h"

namespace pleat {

/// A residual two-layer perceptron, `factor` times as wide inside (Jumper et al. 2021, Algorithms 9
/// and 15).
class TransitionImpl : public torch::nn::Module {
 public:
  TransitionImpl(int64_t channels, int64_t factor);

  Tensor forward(const Tensor& input, const Context& context);

 private:
  LayerNorm norm_;
  Linear expand_;
  Linear contract_;
};
TORCH_MODULE(Transition);

}  // namespace pleat
