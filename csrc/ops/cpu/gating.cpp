// Gates. A tile of them is computed once, and stays in the cache for all samples that share it.

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

constexpr int64_t kGateTile = 1024;

/// A contiguous tensor as [sample, gate]. One that the samples share has a single row.
class Samples {
 public:
  Samples(const Tensor& tensor, const Gating& op) {
    if (tensor.defined()) {
      const int64_t gates = op.logits.numel();
      all_ = {tensor.data_ptr<float>(), tensor.numel() / gates, gates, gates};
    }
  }

  int64_t count() const { return all_.rows; }

  Matrix operator()(Span tile, int64_t sample = 0) const {
    return all_.rows_in({count() > 1 ? sample : 0, 1}).columns_in(tile);
  }

 private:
  Matrix all_;
};

Scratch sigmoid_of(Matrix logits) {
  Scratch gates = Scratch::copy_of(logits);
  sigmoid(gates);
  return gates;
}

Fields fields(Gating& op) { return Fields(op.logits, op.values, op.addend); }

Tensor forward(const Gating& op, Saved& /*saved*/) {
  Tensor result = allocate(op.values.sizes());
  const Samples logits(op.logits, op);
  const Samples values(op.values, op);
  const Samples addend(op.addend, op);
  const Samples output(result, op);
  parallel_tiles(op.logits.numel(), kGateTile, [&](Span tile) {
    const Scratch gates = sigmoid_of(logits(tile));
    if (op.activation == Activation::kSwish) {
      scale(gates, gates, logits(tile));
    }
    for (int64_t sample = 0; sample < values.count(); ++sample) {
      scale(output(tile, sample), values(tile, sample), gates, addend(tile, sample));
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
  const Samples logits(op.logits, op);
  const Samples values(op.values, op);
  const Samples slopes(upstream, op);
  const Samples logit_gradient(gradient.logits, op);
  const Samples value_gradient(gradient.values, op);
  const Samples addend_gradient(gradient.addend, op);
  parallel_tiles(op.logits.numel(), kGateTile, [&](Span tile) {
    const Scratch sigmoids = sigmoid_of(logits(tile));
    const Scratch gates = scaled(sigmoids, swish ? logits(tile) : Matrix{});
    const Scratch gate_gradient(1, tile.count);
    for (int64_t sample = 0; sample < values.count(); ++sample) {
      const auto accumulate = [&](Matrix sum, Matrix factors) {
        scale(sum, slopes(tile, sample), factors, sample > 0 ? sum : Matrix{});
      };
      scale(value_gradient(tile, sample), slopes(tile, sample), gates);
      accumulate(gate_gradient, values(tile, sample));
      if (shared_addend) {
        accumulate(addend_gradient(tile), {});
      }
    }
    // Swish is the logits under their own sigmoid, so they get a gradient in both roles.
    gate_backward(gate_gradient, sigmoids, gates);
    add(logit_gradient(tile), sigmoids, swish ? Matrix(gate_gradient) : Matrix{});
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
