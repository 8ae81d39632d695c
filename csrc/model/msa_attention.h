#pragma once

#include "model/attention.h"

/// msa: [sequence, residue, channel]; mask: [sequence, residue]. Each layer returns the updated
/// MSA.
namespace pleat {

/// Row-wise gated self-attention with pair bias (Jumper et al. 2021, Algorithm 7).
class MsaRowAttentionImpl : public GatedAttentionImpl {
 public:
  MsaRowAttentionImpl(const AttentionConfig& config, int64_t msa_channels, int64_t pair_channels);

  Tensor forward(const Tensor& msa, const Tensor& mask, const Tensor& pair, const Context& context);

 private:
  LayerNorm pair_norm_;
  Linear pair_bias_;
};
TORCH_MODULE(MsaRowAttention);

enum class Queries {
  kPerSequence,  ///< Algorithm 8
  kGlobal,       ///< Algorithm 19: one mean query a head, on keys and values that the heads share
};

/// Column-wise gated self-attention.
class MsaColumnAttentionImpl : public GatedAttentionImpl {
 public:
  MsaColumnAttentionImpl(const AttentionConfig& config, int64_t channels, Queries queries);

  Tensor forward(const Tensor& msa, const Tensor& mask, const Context& context);

 private:
  Tensor attend_globally(const ops::AxialAttention& columns, const Context& context);

  Queries queries_;
};
TORCH_MODULE(MsaColumnAttention);

}  // namespace pleat
