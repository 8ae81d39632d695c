#pragma once

#include "base/config.h"
#include "geometry/rigid.h"
#include "model/layers.h"

namespace pleat {

/// Sizes for each head.
struct PointAttentionConfig {
  int64_t heads = 12;
  int64_t key_channels = 16;
  int64_t value_channels = 16;
  int64_t key_points = 4;
  int64_t value_points = 8;

  void describe(Settings& settings) {
    settings.add("heads", heads);
    settings.add("key_channels", key_channels);
    settings.add("value_channels", value_channels);
    settings.add("key_points", key_points);
    settings.add("value_points", value_points);
  }
};

/// Invariant point attention (Jumper et al. 2021, Algorithm 22).
class InvariantPointAttentionImpl : public torch::nn::Module {
 public:
  /// `scalar_bias` is that of the scalar queries, keys and values, which the multimer goes without.
  InvariantPointAttentionImpl(const PointAttentionConfig& config, int64_t channels,
                              int64_t pair_channels, Bias scalar_bias = Bias::kWith);

  /// The part of the logits that frames do not change, so all layers share it: [head, residue,
  /// residue]. pair: [residue, residue, channel]; mask: [residue].
  Tensor bias(const Tensor& pair, const Tensor& mask, const Context& context);

  /// Returns the update of single: [residue, channel].
  Tensor forward(const Tensor& single, const Tensor& pair, const Tensor& bias, const Rigid& frames,
                 const Context& context);

 private:
  PointAttentionConfig config_;
  Tensor point_weights_;
  Linear query_{nullptr};
  Linear key_value_{nullptr};
  Linear query_points_{nullptr};
  Linear key_value_points_{nullptr};
  Linear pair_bias_{nullptr};
  Linear output_{nullptr};
};
TORCH_MODULE(InvariantPointAttention);

}  // namespace pleat
