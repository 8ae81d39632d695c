#include "ops/reference/backend.h"

namespace pleat::ops::reference {

std::array<Tensor, 3> cut_windows(const WindowAttention& op) {
  const int64_t windows = op.bias.size(0);
  const int64_t overhang = windows * op.bias.size(2) - op.query.size(1);
  const auto keys_of = [&](const Tensor& all) {
    return all.index_select(1, op.key_atoms.flatten()).unflatten(1, op.key_atoms.sizes());
  };
  return {torch::constant_pad_nd(op.query, {0, 0, 0, 0, 0, overhang}).unflatten(1, {windows, -1}),
          keys_of(op.key), keys_of(op.value)};
}

Tensor run(const WindowAttention& op, Kernels parts) {
  const auto [query, key, value] = cut_windows(op);
  const auto queries = query.unbind();
  const auto keys = key.unbind();
  const auto values = value.unbind();
  std::vector<Tensor> samples(queries.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    samples[i] = ops::run(Attention{queries[i], keys[i], values[i], op.bias, op.key_mask}, parts);
  }
  return torch::stack(samples).flatten(1, 2).narrow(1, 0, op.query.size(1));
}

}  // namespace pleat::ops::reference
