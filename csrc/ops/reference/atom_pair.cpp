#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const AtomPair& op, Kernels parts) {
  const auto& [query, key, geometry, token_pair, mlp] = op;
  const Tensor offset = (query.position.unsqueeze(2) - key.position.unsqueeze(1)).detach();
  const Tensor closeness = (offset.square().sum(-1, true) + 1).reciprocal();
  const Tensor same_space = (query.space.unsqueeze(2) == key.space.unsqueeze(1)).unsqueeze(-1);
  const Tensor features = torch::cat({offset, closeness, torch::ones_like(closeness)}, -1);

  Tensor pair = project(features * same_space, {geometry}, parts).to(query.term.scalar_type()) +
                query.term.unsqueeze(2) + key.term.unsqueeze(1);
  if (token_pair.input.defined()) {
    const Tensor terms = ops::run(token_pair, parts).flatten(0, 1);
    pair = pair + terms.index_select(0, token_pair_places(op).flatten()).view_as(pair);
  }
  Tensor update = pair;
  for (const Tensor& weight : mlp) {
    update = project(update.relu(), {weight}, parts);
  }
  return pair + update;
}

}  // namespace pleat::ops::reference
