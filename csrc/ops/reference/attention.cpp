#include <cmath>

#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const Attention& op) {
  const Tensor query = op.query / std::sqrt(op.query.size(-1));
  Tensor logits = torch::einsum("bqhc,bkhc->bhqk", {query, op.key});
  if (op.bias.defined()) {
    logits = logits + op.bias;
  }
  logits = logits.masked_fill((op.key_mask == 0).unsqueeze(1).unsqueeze(1), kMaskedLogit);
  return torch::einsum("bhqk,bkhc->bqhc", {logits.softmax(-1), op.value});
}

}  // namespace pleat::ops::reference
