// Many small matrix products, read in place: one task for each tile of rows of each batch entry.

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

constexpr int64_t kRowTile = 96;

Tensor product(const Tensor& left, const Tensor& right) {
  const int64_t rows = left.size(1);
  const int64_t tiles = divide_up(rows, kRowTile);
  Tensor result = allocate({left.size(0), rows, right.size(2)});
  const Matrices lefts(left);
  const Matrices rights(right);
  const Matrices results(result);
  parallel_indices(left.size(0) * tiles, [&](int64_t task) {
    const int64_t batch = task / tiles;
    const int64_t first = task % tiles * kRowTile;
    const Span tile{first, std::min(kRowTile, rows - first)};
    multiply(results(batch).rows_in(tile), lefts(batch).rows_in(tile), rights(batch));
  });
  return result;
}

Fields fields(BatchedProduct& op) { return Fields(op.left, op.right); }

Tensor forward(const BatchedProduct& op, Saved& /*saved*/) { return product(op.left, op.right); }

BatchedProduct backward(const BatchedProduct& op, Saved& /*saved*/, const Tensor& upstream) {
  return {needs_gradient(op.left) ? product(upstream, op.right.mT()) : Tensor(),
          needs_gradient(op.right) ? product(op.left.mT(), upstream) : Tensor()};
}

}  // namespace

Tensor run(const BatchedProduct& op) { return run_kernel(op, fields, forward, backward); }

}  // namespace pleat::ops::cpu
