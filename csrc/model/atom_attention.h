#pragma once

#include "model/atom_norms.h"
#include "model/atom_windows.h"

namespace pleat {

/// Attention with a pair bias, within windows (Abramson et al. 2024, Algorithm 24). As in
/// AlphaFold 3's code, queries and keys have a norm each.
class AtomAttentionImpl : public torch::nn::Module {
 public:
  AtomAttentionImpl(int64_t channels, int64_t heads);

  /// Adds its update to `input`: [..., atom, channel]. bias: [window, head, query, key].
  Tensor forward(const Tensor& input, const SingleConditioning& conditioning, const Tensor& bias,
                 const AtomWindows& windows, const Context& context);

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
TORCH_MODULE(AtomAttention);

}  // namespace pleat
