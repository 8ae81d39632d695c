#pragma once

#include "model/conditioned_attention.h"
#include "model/conditioned_transition.h"
#include "runtime/recompute.h"

namespace pleat {

/// The scales, offsets and gates that a block takes from the single conditioning.
struct Steering {
  AttentionSteering attention;
  TransitionSteering transition;
};

/// One block of a transformer over atoms or tokens (Abramson et al. 2024, Algorithm 23). As in
/// AlphaFold 3's code, the transition follows the attention.
class DiffusionBlockImpl : public torch::nn::Module {
 public:
  DiffusionBlockImpl(int64_t channels, int64_t conditioning_channels, int64_t heads,
                     int64_t transition_factor, KeyNorm key_norm);

  /// It serves every input that has this conditioning.
  Steering steer(const SingleConditioning& conditioning, const Context& context);

  /// input: [..., position, channel].
  Tensor forward(const Tensor& input, const Steering& steering, const Attend& attend,
                 const Context& context);

 private:
  ConditionedAttention attention_;
  ConditionedTransition transition_;
};
TORCH_MODULE(DiffusionBlock);

/// The attention biases of all blocks. As in AlphaFold 3's code, they share one LayerNorm.
class PairBiasesImpl : public NormalizedProjectionImpl {
 public:
  PairBiasesImpl(int64_t pair_channels, int64_t blocks, int64_t heads);

  /// [window, head, query, key] for each block, from `pair`: [window, query, key, channel].
  Tensors forward(const Tensor& pair, const Context& context) const;

 private:
  int64_t heads_;
};
TORCH_MODULE(PairBiases);

}  // namespace pleat
