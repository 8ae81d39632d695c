// Attention within windows: one task for each head of each sample, which walks along the windows.
// Their keys overlap, so they are read in place and their gradients are added up there.

#include <optional>
#include <span>

#include "ops/cpu/attention_bias.h"
#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

struct Window {
  int64_t index;
  Span queries;
  std::span<const int64_t> keys;
  Matrix key_mask;

  Span key_span() const { return {keys.front(), keys.back() - keys.front() + 1}; }
  bool repeats_keys() const { return key_span().count < std::ssize(keys); }

  /// The keys' rows of `all`: in place, or in `copied` if some repeat.
  Matrix keys_of(Matrix all, std::optional<Scratch>& copied) const {
    if (!repeats_keys()) {
      return all.rows_in(key_span());
    }
    const Matrix rows = copied.emplace(std::ssize(keys), all.columns);
    for (int64_t key = 0; key < rows.rows; ++key) {
      std::copy_n(all.row(keys[key]), all.columns, rows.row(key));
    }
    return rows;
  }

  void add_to_keys(Matrix all, Matrix rows) const {
    const int64_t run = repeats_keys() ? 1 : rows.rows;
    for (int64_t key = 0; key < rows.rows; key += run) {
      const Matrix sums = all.rows_in({keys[key], run});
      add(sums, sums, rows.rows_in({key, run}));
    }
  }
};

/// One head of one sample, of four [sample, atom, head, channel] tensors.
Head head_of(const WindowAttention& op, const Tensor& result, int64_t sample, int64_t head) {
  const auto plane = [&](const Tensor& all) {
    return Matrix{all.data_ptr<float>() + sample * all.stride(0) + head * all.stride(2),
                  all.size(1), all.size(3), all.stride(1)};
  };
  return {plane(op.query), plane(op.key), plane(op.value), {}, plane(result)};
}

/// Calls `work(sample, head, log_sums)`.
void for_each_head(const Tensor& log_sums, const auto& work) {
  const int64_t heads = log_sums.size(1);
  const Matrix statistics = flat_rows(log_sums);
  parallel_indices(statistics.rows,
                   [&](int64_t task) { work(task / heads, task % heads, statistics.row(task)); });
}

/// Calls `work(window, its part of whole)`; the part has no bias yet.
void for_each_window(const WindowAttention& op, const Head& whole, const auto& work) {
  const int64_t queries = op.bias.size(2);
  const Matrix masks = matrix(op.key_mask);
  const std::span<const int64_t> key_atoms(op.key_atoms.data_ptr<int64_t>(), op.key_atoms.numel());
  for_each_span({0, whole.query.rows}, queries, [&](Span span) {
    const int64_t index = span.first / queries;
    const Window window{index, span, key_atoms.subspan(index * masks.columns, masks.columns),
                        masks.rows_in({index, 1}).t()};
    std::optional<Scratch> keys;
    std::optional<Scratch> values;
    work(window, Head{.query = whole.query.rows_in(span),
                      .key = window.keys_of(whole.key, keys),
                      .value = window.keys_of(whole.value, values),
                      .attended = whole.attended.rows_in(span)});
  });
}

Fields fields(WindowAttention& op) {
  return Fields(op.query, op.key, op.value, op.bias, op.key_atoms, op.key_mask);
}

Tensor forward(const WindowAttention& op, Saved& saved) {
  Tensor attended = allocate(op.query.sizes());
  const Tensor log_sums = allocate({op.query.size(0), op.query.size(2), op.query.size(1)});
  const AttentionBias bias(op.bias);
  for_each_head(log_sums, [&](int64_t sample, int64_t head, float* statistics) {
    for_each_window(op, head_of(op, attended, sample, head), [&](const Window& window, Head part) {
      part.bias = bias.values(window.index, head);
      attend(part, statistics + window.queries.first, window.key_mask);
    });
  });
  saved.keep({attended, log_sums});
  return attended;
}

WindowAttention backward(const WindowAttention& op, Saved& saved, const Tensor& upstream) {
  WindowAttention gradient{.query = allocate(op.query.sizes()),
                           .key = allocate(op.key.sizes()),
                           .value = allocate(op.value.sizes())};
  AttentionBias bias(op.bias, needs_gradient(op.bias));
  for_each_head(saved[1], [&](int64_t sample, int64_t head, float* statistics) {
    const Head sums = head_of(gradient, upstream, sample, head);
    zero(sums.key);
    zero(sums.value);
    const Scratch keys(op.key_mask.size(1), sums.key.columns);
    const Scratch values(keys.rows, keys.columns);
    for_each_window(op, head_of(op, saved[0], sample, head), [&](const Window& window, Head part) {
      part.bias = bias.values(window.index, head);
      const Head slopes{sums.query.rows_in(window.queries), keys, values,
                        bias.sums(window.index, head), sums.attended.rows_in(window.queries)};
      attend_backward(slopes, part, statistics + window.queries.first, window.key_mask);
      window.add_to_keys(sums.key, keys);
      window.add_to_keys(sums.value, values);
    });
  });
  if (needs_gradient(op.bias)) {
    gradient.bias = torch::empty_like(op.bias);
    bias.store_gradient(gradient.bias);
  }
  return gradient;
}

}  // namespace

Tensor run(const WindowAttention& op) {
  const WindowAttention prepared{.query = with_contiguous_rows(op.query),
                                 .key = with_contiguous_rows(op.key),
                                 .value = with_contiguous_rows(op.value),
                                 .bias = op.bias,
                                 .key_atoms = op.key_atoms.contiguous(),
                                 .key_mask = op.key_mask.to(torch::kFloat32)};
  return run_kernel(prepared, fields, forward, backward);
}

}  // namespace pleat::ops::cpu
