#include <cmath>

#include "ops/reference/backend.h"

namespace pleat::ops::reference {
namespace {

Tensor attend(const Attention& op) {
  const Tensor query = op.query / std::sqrt(op.query.size(-1));
  Tensor logits = torch::einsum("bqhc,bkhc->bhqk", {query, op.key});
  if (op.bias.defined()) {
    logits = logits + op.bias;
  }
  logits = logits.masked_fill((op.key_mask == 0).unsqueeze(1).unsqueeze(1), kMaskedLogit);
  return torch::einsum("bhqk,bkhc->bqhc", {logits.softmax(-1), op.value});
}

}  // namespace

Tensor run_in_parts(const Attention& op, int64_t most_logits) {
  const int64_t logits_each = op.query.size(1) * op.key.size(1) * op.query.size(2);
  const int64_t size = part_size(most_logits, logits_each);
  if (op.query.size(0) <= size) {
    return attend(op);
  }
  const auto queries = op.query.split(size);
  const auto keys = op.key.split(size);
  const auto values = op.value.split(size);
  const auto masks = op.key_mask.split(size);
  const bool shares_bias = !op.bias.defined() || op.bias.size(0) == 1;
  const auto biases = shares_bias ? std::vector(queries.size(), op.bias) : op.bias.split(size);
  std::vector<Tensor> parts(queries.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = attend({queries[i], keys[i], values[i], biases[i], masks[i]});
  }
  return torch::cat(parts);
}

}  // namespace pleat::ops::reference
