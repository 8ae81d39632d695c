#include "model/msa_attention.h"

#include "ops/attention.h"

namespace pleat {

MsaRowAttentionImpl::MsaRowAttentionImpl(const AttentionConfig& config, int64_t msa_channels,
                                         int64_t pair_channels)
    : GatedAttentionImpl(config, msa_channels, config.width()),
      pair_norm_(register_module("pair_norm", LayerNorm(pair_channels))),
      pair_bias_(register_module(
          "pair_bias", Linear(pair_channels, config.heads, Init::kLeCun, Bias::kWithout))) {}

Tensor MsaRowAttentionImpl::forward(const Tensor& msa, const Tensor& mask, const Tensor& pair,
                                    const Context& context) {
  ops::AxialAttention attention = along(ops::Axis::kRows, msa, mask, context.at("msa attention"));
  attention.bias = pair_bias_->after(pair_norm_, pair, context).permute({2, 0, 1});
  return ops::run(attention, context.kernels);
}

MsaColumnAttentionImpl::MsaColumnAttentionImpl(const AttentionConfig& config, int64_t channels,
                                               Queries queries)
    : GatedAttentionImpl(config, channels,
                         queries == Queries::kGlobal ? config.head_channels : config.width()),
      queries_(queries) {}

Tensor MsaColumnAttentionImpl::forward(const Tensor& msa, const Tensor& mask,
                                       const Context& context) {
  const ops::AxialAttention columns =
      along(ops::Axis::kColumns, msa, mask, context.at("msa attention"));
  return queries_ == Queries::kGlobal ? attend_globally(columns, context)
                                      : ops::run(columns, context.kernels);
}

Tensor MsaColumnAttentionImpl::attend_globally(const ops::AxialAttention& columns,
                                               const Context& context) {
  const Tensor normed = norm_(columns.input, context);
  const Tensor mask = columns.mask.unsqueeze(-1);
  const Tensor shares = (mask / mask.sum(0).clamp_min(1)).to(normed.scalar_type());
  const Tensor mean = (normed * shares).sum(0);

  // The heads share their keys, so they are the queries of a single head.
  const ops::Attention attention{
      .query = query_(mean, context).unflatten(-1, {config_.heads, 1, -1}),
      .key = key_(normed, context).transpose(0, 1).unsqueeze(2),
      .value = value_(normed, context).transpose(0, 1).unsqueeze(2),
      .key_mask = columns.mask.t()};
  const Tensor attended = ops::run(attention, context.kernels).flatten(1);
  const Tensor update = output_(gate_(normed, context).sigmoid() * attended, context);
  return columns.input +
         (columns.dropout.defined() ? update * columns.dropout.unsqueeze(1) : update);
}

}  // namespace pleat
