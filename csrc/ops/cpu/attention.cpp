// Attention on strided tensors: one task for each head of each batch entry. See simd/head.cpp.

#include "ops/cpu/attention_bias.h"
#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

/// The heads of four [batch, position, head, channel] tensors.
struct Heads {
  Matrices query;
  Matrices key;
  Matrices value;
  Matrices attended;

  Heads(const Attention& op, const Tensor& result)
      : query(op.query.transpose(1, 2)),
        key(op.key.transpose(1, 2)),
        value(op.value.transpose(1, 2)),
        attended(result.transpose(1, 2)) {}

  Head operator()(int64_t batch, int64_t head, Matrix bias) const {
    return {query(batch, head), key(batch, head), value(batch, head), bias, attended(batch, head)};
  }
};

/// Calls `work(batch, head, log_sums, key_mask)`.
void for_each_head(const Attention& op, const Tensor& log_sums, const auto& work) {
  const int64_t heads = op.query.size(2);
  const Matrix statistics = flat_rows(log_sums);
  const Matrix masks = matrix(op.key_mask);
  parallel_indices(statistics.rows, [&](int64_t task) {
    const int64_t batch = task / heads;
    work(batch, task % heads, statistics.row(task), masks.rows_in({batch, 1}).t());
  });
}

Fields fields(Attention& op) { return Fields(op.query, op.key, op.value, op.bias, op.key_mask); }

Tensor forward(const Attention& op, Saved& saved) {
  Tensor attended = allocate(op.query.sizes());
  const Tensor log_sums = allocate({op.query.size(0), op.query.size(2), op.query.size(1)});
  const Heads heads(op, attended);
  const AttentionBias bias(op.bias);
  for_each_head(op, log_sums, [&](int64_t batch, int64_t head, float* statistics, Matrix mask) {
    attend(heads(batch, head, bias.values(batch, head)), statistics, mask);
  });
  saved.keep({attended, log_sums});
  return attended;
}

Attention backward(const Attention& op, Saved& saved, const Tensor& upstream) {
  Attention gradient{.query = allocate(op.query.sizes()),
                     .key = allocate(op.key.sizes()),
                     .value = allocate(op.value.sizes())};
  const Heads heads(op, saved[0]);
  const Heads gradients(gradient, upstream);
  AttentionBias bias(op.bias, needs_gradient(op.bias));
  for_each_head(op, saved[1], [&](int64_t batch, int64_t head, float* statistics, Matrix mask) {
    attend_backward(gradients(batch, head, bias.sums(batch, head)),
                    heads(batch, head, bias.values(batch, head)), statistics, mask);
  });
  if (needs_gradient(op.bias)) {
    gradient.bias = torch::empty_like(op.bias);
    bias.store_gradient(gradient.bias);
  }
  return gradient;
}

}  // namespace

Tensor run(const Attention& op) {
  const Attention prepared{
      .query = with_contiguous_rows(op.query),
      .key = with_contiguous_rows(op.key),
      .value = with_contiguous_rows(op.value),
      .bias = op.bias,
      .key_mask = op.key_mask.to(torch::kFloat32).expand({op.key.size(0), -1})};
  return run_kernel(prepared, fields, forward, backward);
}

}  // namespace pleat::ops::cpu
