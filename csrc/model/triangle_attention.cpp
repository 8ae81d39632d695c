#include "model/triangle_attention.h"

namespace pleat {

TriangleAttentionImpl::TriangleAttentionImpl(const AttentionConfig& config, int64_t channels,
                                             Node node)
    : GatedAttentionImpl(config, channels, config.width()),
      node_(node),
      pair_bias_(register_module("pair_bias",
                                 Linear(channels, config.heads, Init::kLeCun, Bias::kWithout))) {}

Tensor TriangleAttentionImpl::forward(const Tensor& pair, const Tensor& mask,
                                      const Context& context) {
  const ops::Axis axis = node_ == Node::kStarting ? ops::Axis::kRows : ops::Axis::kColumns;
  ops::AxialAttention attention = along(axis, pair, mask, context.at("triangle attention"));
  attention.bias_projection = pair_bias_->affine.weight;
  return ops::run(attention, context.kernels);
}

}  // namespace pleat
