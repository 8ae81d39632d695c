#pragma once

#include "base/config.h"
#include "model/layers.h"
#include "ops/axial_attention.h"

namespace pleat {

struct AttentionConfig {
  int64_t heads;
  int64_t head_channels;
  double dropout = 0;

  int64_t width() const { return heads * head_channels; }

  void describe(Settings& settings) {
    settings.add("heads", heads);
    settings.add("head_channels", head_channels);
    settings.add("dropout", dropout, kBelowOne);
  }
};

/// The parameters that all gated self-attention layers have.
class GatedAttentionImpl : public torch::nn::Module {
 protected:
  /// Keys and values are `key_width` wide in all.
  GatedAttentionImpl(const AttentionConfig& config, int64_t channels, int64_t key_width);

  /// Attention along `axis` of `input`, with no bias yet. Dropout is shared by the grid's lines.
  ops::AxialAttention along(ops::Axis axis, const Tensor& input, const Tensor& mask,
                            const Context& context) const;

  AttentionConfig config_;
  LayerNorm norm_;
  Linear query_;
  Linear key_;
  Linear value_;
  Linear gate_;
  Linear output_;
};

}  // namespace pleat
