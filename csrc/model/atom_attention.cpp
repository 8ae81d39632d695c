#include "model/atom_attention.h"

#include "ops/attention.h"

namespace pleat {
namespace {

Linear square(int64_t channels, Init init) {
  return Linear(channels, channels, init, Bias::kWithout);
}

/// Attention in each window of each sample. query, key, value: [..., window, atom, head, channel].
Tensor attend(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& bias,
              const Tensor& key_mask, const Context& context) {
  const int64_t samples = c10::multiply_integers(query.sizes().slice(0, query.dim() - 4));
  const auto for_each_sample = [&](const Tensor& shared) {
    return samples == 1 ? shared : torch::cat(std::vector(samples, shared));
  };
  const ops::Attention op{query.flatten(0, -4), key.flatten(0, -4), value.flatten(0, -4),
                          for_each_sample(bias), for_each_sample(key_mask)};
  return ops::run(op, context.kernels).reshape_as(query);
}

}  // namespace

AtomAttentionImpl::AtomAttentionImpl(int64_t channels, int64_t heads)
    : heads_(heads),
      query_norm_(register_module("query_norm", AdaptiveLayerNorm(channels))),
      key_norm_(register_module("key_norm", AdaptiveLayerNorm(channels))),
      query_(register_module("query", Linear(channels, channels, Init::kGlorot))),
      key_(register_module("key", square(channels, Init::kGlorot))),
      value_(register_module("value", square(channels, Init::kGlorot))),
      gate_(register_module("gate", square(channels, Init::kZero))),
      output_(register_module("output", square(channels, Init::kLeCun))),
      branch_gate_(register_module("branch_gate", branch_gate(channels))) {}

Tensor AtomAttentionImpl::forward(const Tensor& input, const SingleConditioning& conditioning,
                                  const Tensor& bias, const AtomWindows& windows,
                                  const Context& context) {
  const Tensor standardized = standardize(input, context);
  const Tensor queries = query_norm_(standardized, conditioning, context);
  const Tensor keys = key_norm_(standardized, conditioning, context);

  // An atom is a key of several windows, so it is projected before they are made.
  const auto by_head = [&](const Tensor& x) { return x.unflatten(-1, {heads_, -1}); };
  const Tensor attended =
      attend(by_head(windows.queries(query_(queries, context), -2)),
             by_head(windows.keys(key_(keys, context), -2)),
             by_head(windows.keys(value_(keys, context), -2)), bias, windows.key_mask(), context);

  const Tensor gated = windows.atoms(attended.flatten(-2), -2) * gate_(queries, context).sigmoid();
  return input.addcmul(branch_gate_(conditioning.plain, context).sigmoid(),
                       output_(gated, context));
}

}  // namespace pleat
