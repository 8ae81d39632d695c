#pragma once

#include <functional>

#include "model/adaptive_norm.h"

namespace pleat {

/// In AlphaFold 3's code, the keys of atoms have an adaptive norm of their own, and those of tokens
/// share the queries'.
enum class KeyNorm { kOwn, kShared };

/// Biased attention among whichever positions see each other. Its arguments and its result are
/// [sample, position, head, channel].
using Attend = std::function<Tensor(const Tensor& query, const Tensor& key, const Tensor& value)>;

struct AttentionSteering {
  Modulation queries;
  Modulation keys;  ///< Undefined if they share the queries'
  Tensor gate;      ///< Of the branch, before its sigmoid
};

/// Attention under an adaptive LayerNorm (Abramson et al. 2024, Algorithm 24).
class ConditionedAttentionImpl : public torch::nn::Module {
 public:
  ConditionedAttentionImpl(int64_t channels, int64_t conditioning_channels, int64_t heads,
                           KeyNorm key_norm);

  AttentionSteering steer(const SingleConditioning& conditioning, const Context& context);

  /// Adds its update to `input`: [..., position, channel].
  Tensor forward(const Tensor& input, const AttentionSteering& steering, const Attend& attend,
                 const Context& context);

 private:
  int64_t heads_;
  AdaptiveLayerNorm query_norm_;
  AdaptiveLayerNorm key_norm_;
  Linear query_;
  Linear key_;
  Linear value_;
  Linear gate_;
  Linear output_;
  Linear branch_gate_;
};
TORCH_MODULE(ConditionedAttention);

}  // namespace pleat
