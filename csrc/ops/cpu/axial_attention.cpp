// Gated self-attention along one axis of a grid.
//
// A thread takes one line at a time through the whole layer, so nothing between the input and the
// output leaves the cache. Columns differ from rows only in their strides. The backward pass is
// given the attended values and each query's log-sum-exp, and projects the line again unless the
// projections were stashed.

#include "ops/cpu/attention_bias.h"
#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

/// Positions that the bias projection takes at a time.
constexpr int64_t kBiasTile = 96;

/// A [row, column, ...] tensor as [line, position, ...].
Tensor by_lines(const AxialAttention& op, const Tensor& grid) {
  return op.axis == Axis::kRows ? grid : grid.transpose(0, 1);
}

/// A projected [row, column, head] bias as [head, query, key].
Tensor by_heads(const AxialAttention& op, const Tensor& projected) {
  return by_lines(op, projected).permute({2, 0, 1});
}

/// One line's queries, keys and values, or their gradients: [position, head × channel].
struct Projections {
  Scratch query;
  Scratch key;
  Scratch value;

  Head head(Span channels, Matrix bias, Matrix attended) const {
    return {query.columns_in(channels), key.columns_in(channels), value.columns_in(channels), bias,
            attended.columns_in(channels)};
  }
};

struct Layer {
  Norm norm;
  Dense query;
  Dense key;
  Dense value;
  Dense gate;
  Dense output;
  int64_t head_width;
  Matrices input;
  Matrix mask;  ///< [position, line]
  Matrix dropout;
  Stash queries;
  Stash keys;
  Stash values;
  Stash open;

  Layer(const AxialAttention& op, Saved& saved)
      : norm(op.norm),
        query({op.query}),
        key({op.key}),
        value({op.value}),
        gate(op.gate),
        output(op.output),
        head_width(query.outputs() / op.heads),
        input(by_lines(op, op.input)),
        mask(matrix(by_lines(op, op.mask)).t()),
        dropout(matrix(op.dropout)),
        queries(saved.stash(op.mask.numel(), query.outputs())),
        keys(saved.stash(op.mask.numel(), key.outputs())),
        values(saved.stash(op.mask.numel(), value.outputs())),
        open(saved.stash(op.mask.numel(), gate.outputs())) {}

  Projections project(int64_t line, Matrix normed) const {
    return {queries(positions(line), [&] { return query(normed); }),
            keys(positions(line), [&] { return key(normed); }),
            values(positions(line), [&] { return value(normed); })};
  }
  Scratch gates(int64_t line, Matrix normed) const {
    return open(positions(line), [&] { return gate.gates(normed); });
  }

  Span positions(int64_t line) const { return {line * mask.rows, mask.rows}; }
  Span channels(int64_t head) const { return {head * head_width, head_width}; }
  Scratch key_mask(int64_t line) const { return Scratch::copy_of(mask.columns_in({line, 1}).t()); }
};

Tensor project_bias(const AxialAttention& op, const Norm& norm) {
  const Dense projection({op.bias_projection});
  Tensor bias = allocate({op.input.size(0), op.input.size(1), op.heads});
  const Matrix input = flat_rows(op.input);
  parallel_tiles(input.rows, kBiasTile, [&](Span tile) {
    projection.apply(flat_rows(bias).rows_in(tile), norm(input.rows_in(tile)));
  });
  return bias;
}

/// Adds to the gradient of the input, and returns that of the projection.
Tensor project_bias_backward(const AxialAttention& op, Norm& norm, const Tensor& upstream,
                             const Tensor& input_gradient) {
  Dense projection({op.bias_projection});
  const Matrix input = flat_rows(op.input);
  parallel_tiles(input.rows, kBiasTile, [&](Span tile) {
    const Scratch normed = norm(input.rows_in(tile));
    const Matrix sum = flat_rows(input_gradient).rows_in(tile);
    projection.backward(normed, flat_rows(upstream).rows_in(tile), normed);
    norm.backward(sum, normed, input.rows_in(tile), sum);
  });
  return projection.gradient().weight;
}

/// The bias as [1, head, query, key], or undefined.
Tensor shared_bias(const AxialAttention& op, const Tensor& given, const Tensor& projected) {
  const Tensor bias = projected.defined() ? by_heads(op, projected) : given;
  return bias.defined() ? bias.unsqueeze(0) : bias;
}

Fields fields(AxialAttention& op) {
  return Fields(op.input, op.mask, op.norm, op.query, op.key, op.value, op.gate, op.output, op.bias,
                op.bias_projection, op.dropout);
}

Tensor forward(const AxialAttention& op, Saved& saved) {
  const Layer layer(op, saved);
  const int64_t lines = layer.mask.columns;
  const int64_t length = layer.mask.rows;
  const int64_t width = layer.query.outputs();
  const Tensor projected = op.bias_projection.defined() ? project_bias(op, layer.norm) : Tensor();
  const AttentionBias bias(shared_bias(op, op.bias, projected));

  Tensor result = allocate(op.input.sizes());
  const Tensor all_attended = saved.wanted() ? allocate({lines, length, width}) : Tensor();
  const Tensor all_log_sums = allocate({lines, op.heads, length});
  const Matrices output(by_lines(op, result));
  const Matrices kept(all_attended);
  const Matrices log_sums(all_log_sums);

  parallel_indices(lines, [&](int64_t line) {
    const Scratch input = Scratch::copy_of(layer.input(line));
    const Scratch normed = layer.norm(input);
    const Scratch attended(length, width);
    {
      const Projections projections = layer.project(line, normed);
      const Scratch mask = layer.key_mask(line);
      for (int64_t head = 0; head < op.heads; ++head) {
        attend(projections.head(layer.channels(head), bias.values(0, head), attended),
               log_sums(line).row(head), mask.t());
      }
    }
    if (saved.wanted()) {
      copy(kept(line), attended);
    }
    scale(attended, attended, layer.gates(line, normed));
    scale(output(line), layer.output(attended), layer.dropout, input);
  });
  saved.keep({all_attended, all_log_sums, projected});
  return result;
}

AxialAttention backward(const AxialAttention& op, Saved& saved, const Tensor& upstream) {
  Layer layer(op, saved);
  const Matrices attended(saved[0]);
  const Matrices log_sums(saved[1]);
  const Tensor& projected = saved[2];
  const bool bias_gradient = projected.defined() || needs_gradient(op.bias);
  AttentionBias bias(shared_bias(op, op.bias, projected), bias_gradient);

  AxialAttention gradient{.input = allocate(op.input.sizes())};
  const Matrices input_gradient(by_lines(op, gradient.input));
  const Matrices output_gradient(by_lines(op, upstream));
  const int64_t length = layer.mask.rows;
  const int64_t width = layer.query.outputs();

  parallel_indices(layer.mask.columns, [&](int64_t line) {
    const Scratch input = Scratch::copy_of(layer.input(line));
    const Scratch normed = layer.norm(input);
    const Scratch normed_gradient(normed.rows, normed.columns);
    const Scratch attended_gradient(length, width);
    {
      const Scratch gates = layer.gates(line, normed);
      const Scratch gated = scaled(attended(line), gates);
      layer.output.backward(attended_gradient, scaled(output_gradient(line), layer.dropout), gated);
      gate_backward(attended_gradient, gates, gated);
      layer.gate.backward(normed_gradient, gates, normed);
    }

    const Projections projections = layer.project(line, normed);
    const Projections slopes{{length, width}, {length, width}, {length, width}};
    const Scratch mask = layer.key_mask(line);
    for (int64_t head = 0; head < op.heads; ++head) {
      attend_backward(slopes.head(layer.channels(head), bias.sums(0, head), attended_gradient),
                      projections.head(layer.channels(head), bias.values(0, head), attended(line)),
                      log_sums(line).row(head), mask.t());
    }
    layer.query.backward(normed_gradient, slopes.query, normed, normed_gradient);
    layer.key.backward(normed_gradient, slopes.key, normed, normed_gradient);
    layer.value.backward(normed_gradient, slopes.value, normed, normed_gradient);
    layer.norm.backward(input_gradient(line), normed_gradient, input, output_gradient(line));
  });

  if (projected.defined()) {
    const Tensor projected_gradient = allocate(projected.sizes());
    bias.store_gradient(shared_bias(op, {}, projected_gradient));
    gradient.bias_projection =
        project_bias_backward(op, layer.norm, projected_gradient, gradient.input);
  } else if (bias_gradient) {
    gradient.bias = torch::empty_like(op.bias);
    bias.store_gradient(gradient.bias.unsqueeze(0));
  }
  gradient.norm = layer.norm.gradient();
  gradient.query = layer.query.gradient().weight;
  gradient.key = layer.key.gradient().weight;
  gradient.value = layer.value.gradient().weight;
  gradient.gate = layer.gate.gradient();
  gradient.output = layer.output.gradient();
  return gradient;
}

}  // namespace

Tensor run(const AxialAttention& op) {
  AxialAttention prepared = op;
  prepared.input = op.input.contiguous();
  prepared.mask = op.mask.to(torch::kFloat32);
  prepared.dropout = dense_floats(op.dropout);
  return run_kernel(prepared, fields, forward, backward);
}

}  // namespace pleat::ops::cpu
