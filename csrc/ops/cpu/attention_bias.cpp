#include "ops/cpu/attention_bias.h"

namespace pleat::ops::cpu {
namespace {

/// Calls `visit` with matching [key, query] tiles of a bias and of `tiled(batch, head)`.
void for_each_tile(const Tensor& bias, const auto& tiled, const auto& visit) {
  const Matrices plain(bias);
  const int64_t heads = bias.size(1);
  const int64_t queries = bias.size(2);
  const int64_t keys = bias.size(3);
  const int64_t tiles = divide_up(queries, kQueryTile);
  parallel_indices(bias.size(0) * tiles * heads, [&](int64_t task) {
    const int64_t batch = task / (tiles * heads);
    const int64_t tile = task / heads % tiles;
    const int64_t head = task % heads;
    const Span span{tile * kQueryTile, std::min(kQueryTile, queries - tile * kQueryTile)};
    visit(plain(batch, head).rows_in(span).t(), tiled(batch, head).rows_in({tile * keys, keys}));
  });
}

}  // namespace

AttentionBias::AttentionBias(const Tensor& bias, bool with_gradient) {
  if (!bias.defined()) {
    return;
  }
  batches_ = bias.size(0);
  heads_ = bias.size(1);
  const int64_t rows = divide_up(bias.size(2), kQueryTile) * bias.size(3);
  const int64_t columns = std::min(kQueryTile, round_up(bias.size(2), kLine));
  tiled_ = allocate({batches_, heads_, rows, columns});
  planes_ = Matrices(tiled_);
  for_each_tile(bias, planes_, [](Matrix plain, Matrix tiled) {
    if (plain.columns < tiled.columns) {
      zero(tiled);
    }
    copy(tiled.columns_in({0, plain.columns}), plain);
  });
  if (with_gradient) {
    sums_.assign(batches_ * heads_, Sum({rows, columns}));
  }
}

Matrix AttentionBias::sums(int64_t batch, int64_t head) {
  return sums_.empty() ? Matrix{} : sums_[batch % batches_ * heads_ + head].part();
}

void AttentionBias::store_gradient(const Tensor& gradient) {
  std::vector<Tensor> totals(sums_.size());
  std::ranges::transform(sums_, totals.begin(), &Sum::total);
  const auto tiled = [&](int64_t batch, int64_t head) {
    return matrix(totals[batch * heads_ + head]);
  };
  for_each_tile(gradient, tiled, [](Matrix plain, Matrix sums) {
    copy(plain, sums.columns_in({0, plain.columns}));
  });
}

}  // namespace pleat::ops::cpu
