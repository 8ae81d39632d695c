// The outer product mean.
//
// The MSA is first projected to two factors of shape [residue × channel, sequence]. A tile of
// residue pairs then forms its outer products and projects them at once, while they are in
// the cache.

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

constexpr int64_t kSequenceTile = 128;
constexpr int64_t kTileRows = 12;
constexpr int64_t kTileColumns = 8;
/// With fewer, forming the outer products again is faster than reading them.
constexpr int64_t kSequencesToStash = 64;
/// The least side of the square of pairs that a thread takes in the backward pass.
constexpr int64_t kSmallestBlock = 4;

/// The left or the right factor, or its gradient.
struct Factor {
  Tensor values;  ///< [residue × channel, sequence]
  int64_t channels;

  int64_t residues() const { return values.size(0) / channels; }

  Matrix of(Span residues) const {
    return matrix(values).rows_in({residues.first * channels, residues.count * channels});
  }
  /// [sequence, channel]
  Matrix of(int64_t residue, Span sequences) const {
    return of({residue, 1}).t().rows_in(sequences);
  }
};

struct Factors {
  Factor left;
  Factor right;

  explicit Factors(const OuterProductMean& op, const Tensors& values)
      : left{values[0], op.left.weight.size(0)}, right{values[1], op.right.weight.size(0)} {}

  static Tensors allocate_for(const OuterProductMean& op) {
    const auto one = [&](const Affine& projection) {
      return allocate_padded(op.input.size(1) * projection.weight.size(0), op.input.size(0));
    };
    return {one(op.left), one(op.right)};
  }
};

/// Residue pairs, which a tile's matrices list column by column.
struct Tile {
  Span rows;
  Span columns;

  int64_t pairs() const { return rows.count * columns.count; }

  /// Calls `visit(column of the pair representation, its pairs within the tile)`.
  void for_each_column(const auto& visit) const {
    for (int64_t column = 0; column < columns.count; ++column) {
      visit(columns.first + column, Span{column * rows.count, rows.count});
    }
  }
};

void for_each_tile(Tile block, const auto& work) {
  for_each_span(block.columns, kTileColumns, [&](Span columns) {
    for_each_span(block.rows, kTileRows, [&](Span rows) { work(Tile{rows, columns}); });
  });
}

/// Covers all pairs in rounds within which no two threads share a row or a column, so that each
/// adds to the gradients of both factors in place.
void for_each_tile_in_rounds(int64_t residues, const auto& work) {
  const int64_t blocks =
      std::min<int64_t>(at::get_num_threads(), divide_up(residues, kSmallestBlock));
  const auto block = [&](int64_t index) {
    const int64_t first = index * residues / blocks;
    return Span{first, (index + 1) * residues / blocks - first};
  };
  for (int64_t round = 0; round < blocks; ++round) {
    parallel_indices(blocks, [&](int64_t index) {
      for_each_tile({block(index), block((index + round) % blocks)}, work);
    });
  }
}

/// A tile's outer products.
class Outer {
 public:
  static Stash stash(const Factors& factors, Saved& saved) {
    if (factors.left.values.size(1) < kSequencesToStash) {
      return {};
    }
    const int64_t residues = factors.left.residues();
    return saved.stash(residues * residues, factors.left.channels * factors.right.channels);
  }

  Outer(const Factors& factors, const Stash& stash, Tile tile)
      : right_channels_(factors.right.channels),
        width_(factors.left.channels * right_channels_),
        memory_(1, tile.pairs() * width_) {
    tile.for_each_column([&](int64_t column, Span pairs) {
      const Span stashed{column * factors.left.residues() + tile.rows.first, tile.rows.count};
      stash.fill(flat().rows_in(pairs), stashed, [&] {
        multiply(stacked(pairs), factors.left.of(tile.rows), factors.right.of({column, 1}).t());
      });
    });
  }

  /// [pair, left channel × right channel]
  Matrix flat() const { return memory_.folded(width_); }
  /// [pair × left channel, right channel]
  Matrix stacked(Span pairs) const {
    return memory_.columns_in({pairs.first * width_, pairs.count * width_}).folded(right_channels_);
  }

 private:
  int64_t right_channels_;
  int64_t width_;
  Scratch memory_;
};

/// The reciprocal of the number of sequences for each pair of a tile, as a column.
Scratch shares(Matrix mask, Tile tile) {
  const Scratch counts(tile.columns.count, tile.rows.count);
  multiply(counts, mask.columns_in(tile.columns).t(), mask.columns_in(tile.rows));
  Scratch result(tile.pairs(), 1);
  for (int64_t pair = 0; pair < tile.pairs(); ++pair) {
    const float count = counts(pair / tile.rows.count, pair % tile.rows.count);
    result(pair, 0) = 1 / (count + static_cast<float>(kOuterProductEpsilon));
  }
  return result;
}

/// Calls `work(residue, sequences, their mask)` for tiles that cover the MSA.
void for_each_msa_tile(const OuterProductMean& op, const auto& work) {
  const Matrix mask = matrix(op.mask);
  parallel_indices(mask.columns, [&](int64_t residue) {
    for_each_span({0, mask.rows}, kSequenceTile, [&](Span sequences) {
      work(residue, sequences, mask.rows_in(sequences).columns_in({residue, 1}));
    });
  });
}

/// The columns of a [row, column, channel] tensor.
Matrices by_columns(const Tensor& grid) { return Matrices(grid.transpose(0, 1)); }

void project(const OuterProductMean& op, const Factors& factors) {
  const Norm norm(op.norm);
  const Dense left(op.left);
  const Dense right(op.right);
  const Matrices input = by_columns(op.input);
  for_each_msa_tile(op, [&](int64_t residue, Span sequences, Matrix mask) {
    const Scratch normed = norm(input(residue).rows_in(sequences));
    copy(factors.left.of(residue, sequences), scaled(left(normed), mask));
    copy(factors.right.of(residue, sequences), scaled(right(normed), mask));
  });
}

OuterProductMean project_backward(const OuterProductMean& op, const Factors& upstream) {
  Norm norm(op.norm);
  Dense left(op.left);
  Dense right(op.right);
  const Tensor gradient = allocate(op.input.sizes());
  const Matrices input = by_columns(op.input);
  const Matrices input_gradient = by_columns(gradient);
  for_each_msa_tile(op, [&](int64_t residue, Span sequences, Matrix mask) {
    const auto slopes = [&](const Factor& factor) {
      return scaled(Scratch::copy_of(factor.of(residue, sequences)), mask);
    };
    const Scratch in = Scratch::copy_of(input(residue).rows_in(sequences));
    const Scratch normed = norm(in);
    const Scratch sum = left.backward(slopes(upstream.left), normed);
    right.backward(sum, slopes(upstream.right), normed, sum);
    norm.backward(input_gradient(residue).rows_in(sequences), sum, in);
  });
  return {.input = gradient,
          .norm = norm.gradient(),
          .left = left.gradient(),
          .right = right.gradient()};
}

Fields fields(OuterProductMean& op) {
  return Fields(op.input, op.mask, op.pair, op.norm, op.left, op.right, op.output);
}

Tensor forward(const OuterProductMean& op, Saved& saved) {
  const Tensors values = Factors::allocate_for(op);
  const Factors factors(op, values);
  project(op, factors);

  const Dense projection(op.output);
  const Stash stash = Outer::stash(factors, saved);
  const int64_t residues = op.input.size(1);
  Tensor result = allocate(op.pair.sizes());
  const Matrices pair = by_columns(op.pair);
  const Matrices output = by_columns(result);
  parallel_spans(residues, 1, [&](Span columns) {
    for_each_tile({{0, residues}, columns}, [&](Tile tile) {
      const Scratch update = projection(Outer(factors, stash, tile).flat());
      const Scratch share = shares(matrix(op.mask), tile);
      tile.for_each_column([&](int64_t column, Span pairs) {
        scale(output(column).rows_in(tile.rows), update.rows_in(pairs), share.rows_in(pairs),
              pair(column).rows_in(tile.rows));
      });
    });
  });
  saved.keep(values);
  return result;
}

OuterProductMean backward(const OuterProductMean& op, Saved& saved, const Tensor& upstream) {
  const Factors factors(op, saved.required());
  const Factors sums(op, Factors::allocate_for(op));
  const int64_t residues = op.input.size(1);
  parallel_spans(residues, 1, [&](Span share) {
    zero(sums.left.of(share));
    zero(sums.right.of(share));
  });

  Dense projection(op.output);
  const Stash stash = Outer::stash(factors, saved);
  const Matrices output_gradient = by_columns(upstream);
  for_each_tile_in_rounds(residues, [&](Tile tile) {
    const Scratch slopes(tile.pairs(), projection.outputs());
    const Scratch share = shares(matrix(op.mask), tile);
    tile.for_each_column([&](int64_t column, Span pairs) {
      scale(slopes.rows_in(pairs), output_gradient(column).rows_in(tile.rows),
            share.rows_in(pairs));
    });
    const Outer outer(factors, stash, tile);
    projection.backward(outer.flat(), slopes, outer.flat());
    tile.for_each_column([&](int64_t column, Span pairs) {
      const Matrix left_sum = sums.left.of(tile.rows);
      const Matrix right_sum = sums.right.of({column, 1});
      multiply(left_sum, outer.stacked(pairs), factors.right.of({column, 1}), left_sum);
      multiply(right_sum, outer.stacked(pairs).t(), factors.left.of(tile.rows), right_sum);
    });
  });

  OuterProductMean gradient = project_backward(op, sums);
  gradient.pair = upstream;
  gradient.output = projection.gradient();
  return gradient;
}

}  // namespace

Tensor run(const OuterProductMean& op) {
  OuterProductMean prepared = op;
  prepared.input = with_contiguous_rows(op.input);
  prepared.mask = dense_floats(op.mask);
  prepared.pair = with_contiguous_rows(op.pair);
  return run_kernel(prepared, fields, forward, backward);
}

}  // namespace pleat::ops::cpu
