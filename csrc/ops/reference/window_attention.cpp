#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const WindowAttention& op, Kernels parts) {
  const int64_t atoms = op.query.size(1);
  const int64_t windows = op.bias.size(0);
  const int64_t overhang = windows * op.bias.size(2) - atoms;
  const auto keys_of = [&](const Tensor& all) {
    return all.index_select(1, op.key_atoms.flatten()).unflatten(1, op.key_atoms.sizes()).unbind();
  };
  const auto queries = torch::constant_pad_nd(op.query, {0, 0, 0, 0, 0, overhang})
                           .unflatten(1, {windows, -1})
                           .unbind();
  const auto keys = keys_of(op.key);
  const auto values = keys_of(op.value);

  std::vector<Tensor> samples(queries.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    samples[i] = ops::run(Attention{queries[i], keys[i], values[i], op.bias, op.key_mask}, parts);
  }
  return torch::stack(samples).flatten(1, 2).narrow(1, 0, atoms);
}

}  // namespace pleat::ops::reference
