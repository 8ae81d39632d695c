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

/// The attention bias of each block, [window, head, query, key], from `pair`: [window, query, key,
/// channel]. One `projection` gives every block's heads, so they share its LayerNorm.
Tensors pair_biases(const NormalizedProjection& projection, const Tensor& pair, int64_t blocks,
                    const Context& context);

}  // namespace pleat
