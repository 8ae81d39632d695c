// The transition, one tile of positions at a time, so that the hidden layer stays in the cache.

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

constexpr int64_t kPositionTile = 96;

struct Layer {
  Norm norm;
  Dense expand;
  Dense contract;
  Stash stash;

  Layer(const Transition& op, Saved& saved)
      : norm(op.norm),
        expand(op.expand),
        contract(op.contract),
        stash(saved.stash(flat_rows(op.input).rows, expand.outputs())) {}

  Scratch hidden(Span tile, Matrix normed) const {
    return stash(tile, [&] {
      Scratch activated = expand(normed);
      relu(activated);
      return activated;
    });
  }
};

Fields fields(Transition& op) { return Fields(op.input, op.norm, op.expand, op.contract); }

Tensor forward(const Transition& op, Saved& saved) {
  const Layer layer(op, saved);
  Tensor result = allocate(op.input.sizes());
  const Matrix input = flat_rows(op.input);
  parallel_tiles(input.rows, kPositionTile, [&](Span tile) {
    const Scratch update = layer.contract(layer.hidden(tile, layer.norm(input.rows_in(tile))));
    add(flat_rows(result).rows_in(tile), input.rows_in(tile), update);
  });
  return result;
}

Transition backward(const Transition& op, Saved& saved, const Tensor& upstream) {
  Layer layer(op, saved);
  const Tensor input_gradient = allocate(op.input.sizes());
  const Matrix input = flat_rows(op.input);
  parallel_tiles(input.rows, kPositionTile, [&](Span tile) {
    const Scratch normed = layer.norm(input.rows_in(tile));
    const Scratch hidden = layer.hidden(tile, normed);
    const Scratch slopes = Scratch::copy_of(flat_rows(upstream).rows_in(tile));
    const Scratch hidden_gradient = layer.contract.backward(slopes, hidden);
    relu_backward(hidden_gradient, hidden);
    layer.expand.backward(normed, hidden_gradient, normed);
    layer.norm.backward(flat_rows(input_gradient).rows_in(tile), normed, input.rows_in(tile),
                        slopes);
  });
  return {input_gradient, layer.norm.gradient(), layer.expand.gradient(),
          layer.contract.gradient()};
}

}  // namespace

Tensor run(const Transition& op) {
  return run_kernel(Transition{op.input.contiguous(), op.norm, op.expand, op.contract}, fields,
                    forward, backward);
}

}  // namespace pleat::ops::cpu
