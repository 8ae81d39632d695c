#include "model/attention.h"

#include "ops/dropout.h"

namespace pleat {

GatedAttentionImpl::GatedAttentionImpl(const AttentionConfig& config, int64_t channels,
                                       int64_t key_width)
    : config_(config),
      norm_(register_module("norm", LayerNorm(channels))),
      query_(register_module("query",
                             Linear(channels, config.width(), Init::kGlorot, Bias::kWithout))),
      key_(register_module("key", Linear(channels, key_width, Init::kGlorot, Bias::kWithout))),
      value_(register_module("value", Linear(channels, key_width, Init::kGlorot, Bias::kWithout))),
      gate_(register_module("gate", Linear(channels, config.width(), Init::kGate))),
      output_(register_module("output", Linear(config.width(), channels, Init::kZero))) {}

ops::AxialAttention GatedAttentionImpl::along(ops::Axis axis, const Tensor& input,
                                              const Tensor& mask, const Context& context) const {
  const bool rows = axis == ops::Axis::kRows;
  return {
      .input = input,
      .mask = mask,
      .axis = axis,
      .heads = config_.heads,
      .norm = norm_->affine,
      .query = query_->affine.weight,
      .key = key_->affine.weight,
      .value = value_->affine.weight,
      .gate = gate_->affine,
      .output = output_->affine,
      .dropout = ops::dropout_factors(rows ? "rows" : "columns", config_.dropout,
                                      {input.size(rows ? 1 : 0), input.size(2)}, input, context)};
}

}  // namespace pleat
