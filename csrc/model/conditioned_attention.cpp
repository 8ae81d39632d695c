#include "model/conditioned_attention.h"

#include "ops/gating.h"

namespace pleat {
namespace {

Linear square(int64_t channels, Init init) {
  return Linear(channels, channels, init, Bias::kWithout);
}

}  // namespace

ConditionedAttentionImpl::ConditionedAttentionImpl(int64_t channels, int64_t conditioning_channels,
                                                   int64_t heads, KeyNorm key_norm)
    : heads_(heads),
      query_norm_(
          register_module("query_norm", AdaptiveLayerNorm(channels, conditioning_channels))),
      key_norm_(
          key_norm == KeyNorm::kOwn
              ? register_module("key_norm", AdaptiveLayerNorm(channels, conditioning_channels))
              : nullptr),
      query_(register_module("query", Linear(channels, channels, Init::kGlorot))),
      key_(register_module("key", square(channels, Init::kGlorot))),
      value_(register_module("value", square(channels, Init::kGlorot))),
      gate_(register_module("gate", square(channels, Init::kZero))),
      output_(register_module("output", square(channels, Init::kLeCun))),
      branch_gate_(register_module("branch_gate", branch_gate(channels, conditioning_channels))) {}

AttentionSteering ConditionedAttentionImpl::steer(const SingleConditioning& conditioning,
                                                  const Context& context) {
  return {.queries = query_norm_(conditioning, context),
          .keys = key_norm_ ? key_norm_(conditioning, context) : Modulation{},
          .gate = branch_gate_(conditioning.plain, context)};
}

Tensor ConditionedAttentionImpl::forward(const Tensor& input, const AttentionSteering& steering,
                                         const Attend& attend, const Context& context) {
  const Tensor standardized = standardize(input, context);
  const Tensor queries = steering.queries(standardized, context);
  const Tensor keys = key_norm_ ? steering.keys(standardized, context) : queries;

  const auto by_head = [&](Linear& layer, const Tensor& source) {
    return layer(source, context).reshape({-1, input.size(-2), heads_, input.size(-1) / heads_});
  };
  const Tensor query = by_head(query_, queries);
  const Tensor key = by_head(key_, keys);
  const Tensor attended = attend(query, key, by_head(value_, keys)).reshape_as(input);

  const Tensor gated = ops::run(ops::Gating{gate_(queries, context), attended}, context.kernels);
  return ops::run(ops::Gating{steering.gate, output_(gated, context), input}, context.kernels);
}

}  // namespace pleat
