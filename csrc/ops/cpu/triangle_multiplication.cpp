// The triangular multiplicative update, in three stages.
//
//  1. Tiles of edges are normalised, projected, gated and masked, and written as one
//     [residue, residue] plane for each channel.
//  2. Each channel's two planes are multiplied.
//  3. Tiles of the product are normalised, projected, gated and added to the input.
//
// The backward pass is given the three sets of planes, and computes again what was not stashed.

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

constexpr int64_t kEdgeTile = 128;

/// Consecutive edges of one row of the pair representation.
struct Tile {
  int64_t row;
  Span columns;

  /// Among all edges.
  Span edges;

  /// From a contiguous [residue, residue, channel] tensor.
  Matrix of(const Tensor& pair) const { return flat_rows(pair).rows_in(edges); }
  /// From planes, as [edge, channel].
  Matrix across(const Tensor& planes) const {
    const Matrix first = matrix(planes);
    return {first.row(row) + columns.first, columns.count, planes.size(0), 1, planes.stride(0)};
  }
};

void for_each_tile(int64_t residues, const auto& work) {
  parallel_indices(residues, [&](int64_t row) {
    for_each_span({0, residues}, kEdgeTile, [&](Span columns) {
      work(Tile{row, columns, {row * residues + columns.first, columns.count}});
    });
  });
}

/// [channel, residue, residue], padded so that rows are aligned and planes do not share cache sets.
Tensor allocate_planes(int64_t channels, int64_t residues) {
  const int64_t row_stride = round_up(residues, kLine);
  const Tensor memory = allocate_padded(channels, residues * row_stride);
  return memory.as_strided({channels, residues, residues}, {memory.stride(0), row_stride, 1});
}

/// mask ∘ sigmoid(gate) ∘ projection: the left or the right factor.
struct Factor {
  Dense projection;
  Dense gate;
  const float* mask;
  Stash stash;

  Factor(const Affine& weights, const Affine& gate_weights, const Tensor& edge_mask, Saved& saved)
      : projection(weights),
        gate(gate_weights),
        mask(edge_mask.data_ptr<float>()),
        stash(saved.stash(edge_mask.numel(), gate.outputs())) {}

  Scratch gates(Tile tile, Matrix normed) const {
    return stash(tile.edges, [&] {
      Scratch open = gate.gates(normed);
      for (int64_t edge = 0; edge < open.rows; ++edge) {
        if (mask[tile.edges.first + edge] == 0) {
          zero(open.rows_in({edge, 1}));
        }
      }
      return open;
    });
  }

  void apply(const Tensor& planes, Tile tile, Matrix normed) const {
    const Scratch values = projection(normed);
    scale(values, values, gates(tile, normed));
    copy(tile.across(planes), values);
  }

  /// Adds to `normed_gradient`.
  void backward(Matrix normed_gradient, const Tensor& upstream, const Tensor& planes, Tile tile,
                Matrix normed) {
    const Scratch open = gates(tile, normed);
    const Scratch slopes = Scratch::copy_of(tile.across(upstream));
    gate_backward(slopes, open, Scratch::copy_of(tile.across(planes)));
    projection.backward(normed_gradient, slopes, normed, normed_gradient);
    gate.backward(normed_gradient, open, normed, normed_gradient);
  }
};

struct Layer {
  Norm norm;
  Factor left;
  Factor right;
  Norm product_norm;
  Dense output;
  Dense output_gate;
  Matrix dropout;
  Stash gate_stash;
  Stash update_stash;

  Layer(const TriangleMultiplication& op, Saved& saved)
      : norm(op.norm),
        left(op.left, op.left_gate, op.mask, saved),
        right(op.right, op.right_gate, op.mask, saved),
        product_norm(op.product_norm),
        output(op.output),
        output_gate(op.output_gate),
        dropout(matrix(op.dropout)),
        gate_stash(saved.stash(op.mask.numel(), output.outputs())),
        update_stash(saved.stash(op.mask.numel(), output.outputs())) {}

  Scratch gates(Tile tile, const Tensor& input) const {
    return gate_stash(tile.edges, [&] { return output_gate.gates(norm(tile.of(input))); });
  }

  Scratch update(Tile tile, Matrix normed_product, Matrix gates) const {
    return update_stash(tile.edges, [&] {
      Scratch gated = output(normed_product);
      scale(gated, gated, gates);
      return gated;
    });
  }
};

/// out = left · right, where `out` may be either factor. The copies turn the factors as the product
/// wants them, and bring them into the cache in order.
void multiply_planes(Matrix out, Matrix left, Matrix right) {
  multiply(out, Scratch::copy_of(left), Scratch::copy_of(right));
}

void multiply_edges(Edges edges, Matrices product, Matrices left, Matrices right,
                    int64_t channels) {
  parallel_indices(channels, [&](int64_t c) {
    if (edges == Edges::kOutgoing) {
      multiply_planes(product(c), left(c), right(c).t());
    } else {
      multiply_planes(product(c), right(c).t(), left(c));
    }
  });
}

/// The gradient of the left factor replaces `upstream`.
void multiply_edges_backward(Edges edges, Matrices upstream, Matrices right_gradient, Matrices left,
                             Matrices right, int64_t channels) {
  parallel_indices(channels, [&](int64_t c) {
    if (edges == Edges::kOutgoing) {
      multiply_planes(right_gradient(c), upstream(c).t(), left(c));
      multiply_planes(upstream(c), upstream(c), right(c));
    } else {
      multiply_planes(right_gradient(c), left(c), upstream(c).t());
      multiply_planes(upstream(c), right(c), upstream(c));
    }
  });
}

Fields fields(TriangleMultiplication& op) {
  return Fields(op.input, op.mask, op.norm, op.left, op.left_gate, op.right, op.right_gate,
                op.product_norm, op.output, op.output_gate, op.dropout);
}

Tensor forward(const TriangleMultiplication& op, Saved& saved) {
  const Layer layer(op, saved);
  const int64_t residues = op.input.size(0);
  const int64_t channels = layer.left.projection.outputs();

  const Tensor left = allocate_planes(channels, residues);
  Tensor right = allocate_planes(channels, residues);
  for_each_tile(residues, [&](Tile tile) {
    const Scratch normed = layer.norm(tile.of(op.input));
    layer.left.apply(left, tile, normed);
    layer.right.apply(right, tile, normed);
  });

  const Tensor product = saved.wanted() ? allocate_planes(channels, residues) : left;
  multiply_edges(op.edges, Matrices(product), Matrices(left), Matrices(right), channels);
  saved.keep({left, right, product});
  right.reset();

  Tensor result = allocate(op.input.sizes());
  for_each_tile(residues, [&](Tile tile) {
    const Scratch edges = Scratch::copy_of(tile.across(product));
    layer.product_norm.apply(edges, edges);
    const Scratch update = layer.update(tile, edges, layer.gates(tile, op.input));
    scale(tile.of(result), update, layer.dropout.rows_in(tile.columns), tile.of(op.input));
  });
  return result;
}

TriangleMultiplication backward(const TriangleMultiplication& op, Saved& saved,
                                const Tensor& upstream) {
  Layer layer(op, saved);
  const Tensor& left = saved[0];
  const Tensor& right = saved[1];
  const Tensor& product = saved[2];
  const int64_t channels = left.size(0);
  const int64_t residues = left.size(1);

  // Until the first stage, this holds the gradient of the output gate's logits.
  const Tensor input_gradient = allocate(op.input.sizes());
  const Tensor product_gradient = allocate_planes(channels, residues);
  for_each_tile(residues, [&](Tile tile) {
    const Scratch edges = Scratch::copy_of(tile.across(product));
    const Scratch normed_edges = layer.product_norm(edges);
    const Scratch gates = layer.gates(tile, op.input);

    const Scratch slopes = scaled(tile.of(upstream), layer.dropout.rows_in(tile.columns));
    gate_backward(slopes, gates, layer.update(tile, normed_edges, gates));
    copy(tile.of(input_gradient), gates);
    layer.output.backward(normed_edges, slopes, normed_edges);
    layer.product_norm.backward(normed_edges, normed_edges, edges);
    copy(tile.across(product_gradient), normed_edges);
  });

  const Tensor& left_gradient = product_gradient;
  const Tensor right_gradient = allocate_planes(channels, residues);
  multiply_edges_backward(op.edges, Matrices(product_gradient), Matrices(right_gradient),
                          Matrices(left), Matrices(right), channels);

  for_each_tile(residues, [&](Tile tile) {
    const Scratch normed = layer.norm(tile.of(op.input));
    const Scratch sum =
        layer.output_gate.backward(Scratch::copy_of(tile.of(input_gradient)), normed);
    layer.left.backward(sum, left_gradient, left, tile, normed);
    layer.right.backward(sum, right_gradient, right, tile, normed);
    layer.norm.backward(tile.of(input_gradient), sum, tile.of(op.input), tile.of(upstream));
  });

  return {.input = input_gradient,
          .norm = layer.norm.gradient(),
          .left = layer.left.projection.gradient(),
          .left_gate = layer.left.gate.gradient(),
          .right = layer.right.projection.gradient(),
          .right_gate = layer.right.gate.gradient(),
          .product_norm = layer.product_norm.gradient(),
          .output = layer.output.gradient(),
          .output_gate = layer.output_gate.gradient()};
}

}  // namespace

Tensor run(const TriangleMultiplication& op) {
  TriangleMultiplication prepared = op;
  prepared.input = op.input.contiguous();
  prepared.mask = dense_floats(op.mask);
  prepared.dropout = dense_floats(op.dropout);
  return run_kernel(prepared, fields, forward, backward);
}

}  // namespace pleat::ops::cpu
