// Gates. A tile of them is computed once, and stays in the cache for all samples that share it.

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

constexpr int64_t kTileElements = 2048;

void for_each_tile(Matrix logits, const auto& work) {
  parallel_tiles(logits.rows, divide_up(kTileElements, logits.columns), work);
}

Scratch sigmoid_of(Matrix logits) {
  Scratch gates = Scratch::copy_of(logits);
  sigmoid(gates);
  return gates;
}

Fields fields(Gating& op) { return Fields(op.logits, op.values, op.addend); }

Tensor forward(const Gating& op, Saved& /*saved*/) {
  Tensor result = allocate(op.values.sizes());
  const Matrix logits = flat_rows(op.logits);
  const Matrix values = flat_rows(op.values);
  const Matrix addend = flat_rows(op.addend);
  const Matrix output = flat_rows(result);
  for_each_tile(logits, [&](Span tile) {
    const Scratch gates = sigmoid_of(logits.rows_in(tile));
    if (op.activation == Activation::kSwish) {
      scale(gates, gates, logits.rows_in(tile));
    }
    for (Span rows = tile; rows.first < values.rows; rows.first += logits.rows) {
      scale(output.rows_in(rows), values.rows_in(rows), gates,
            addend.rows_in(addend.rows == values.rows ? rows : tile));
    }
  });
  return result;
}

Gating backward(const Gating& op, Saved& /*saved*/, const Tensor& upstream) {
  const bool swish = op.activation == Activation::kSwish;
  const bool shared_addend = op.addend.defined() && op.addend.numel() < op.values.numel();
  Gating gradient{.logits = allocate(op.logits.sizes()), .values = allocate(op.values.sizes())};
  if (op.addend.defined()) {
    gradient.addend =
        shared_addend ? allocate(op.addend.sizes()) : upstream.view(op.addend.sizes());
  }
  const Matrix logits = flat_rows(op.logits);
  const Matrix values = flat_rows(op.values);
  const Matrix slopes = flat_rows(upstream);
  const Matrix logit_gradient = flat_rows(gradient.logits);
  const Matrix value_gradient = flat_rows(gradient.values);
  const Matrix addend_gradient = flat_rows(gradient.addend);
  for_each_tile(logits, [&](Span tile) {
    const Scratch sigmoids = sigmoid_of(logits.rows_in(tile));
    const Scratch gates = scaled(sigmoids, swish ? logits.rows_in(tile) : Matrix{});
    const Scratch gate_gradient(tile.count, logits.columns);
    for (Span rows = tile; rows.first < values.rows; rows.first += logits.rows) {
      const auto accumulate = [&](Matrix sum, Matrix factors) {
        scale(sum, slopes.rows_in(rows), factors, rows.first > tile.first ? sum : Matrix{});
      };
      scale(value_gradient.rows_in(rows), slopes.rows_in(rows), gates);
      accumulate(gate_gradient, values.rows_in(rows));
      if (shared_addend) {
        accumulate(addend_gradient.rows_in(tile), {});
      }
    }
    // Swish is the logits under their own sigmoid, so they get a gradient in both roles.
    gate_backward(gate_gradient, sigmoids, gates);
    add(logit_gradient.rows_in(tile), sigmoids, swish ? Matrix(gate_gradient) : Matrix{});
  });
  return gradient;
}

}  // namespace

Tensor run(const Gating& op) {
  const Gating dense{dense_floats(op.logits), op.values.contiguous(), dense_floats(op.addend),
                     op.activation};
  return run_kernel(dense, fields, forward, backward);
}

}  // namespace pleat::ops::cpu
