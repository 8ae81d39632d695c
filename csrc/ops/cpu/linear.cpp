// LayerNorm and linear layers.
//
// Many rows go through both layers a tile at a time. For a few rows, a transposed copy of the
// weight and a sum of its gradient for each thread would cost as much as the products, so the
// threads share out each whole product instead.

#include <optional>

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

constexpr int64_t kRowTile = 96;
constexpr int64_t kFewRows = 512;

/// The input as [row, channel].
Tensor input_rows(const Linear& op) {
  return op.input.is_contiguous() ? op.input
                                  : with_contiguous_rows(op.input.reshape({-1, op.input.size(-1)}));
}

Matrix rows_of(const Tensor& rows) { return rows.dim() == 2 ? matrix(rows) : flat_rows(rows); }

Tensor allocate_output(const Linear& op) {
  at::DimVector shape(op.input.sizes());
  if (op.projection.weight.defined()) {
    shape.back() = op.projection.weight.size(0);
  }
  return allocate(shape);
}

template <typename Layer>
std::optional<Layer> layer_if_defined(const Affine& parameters) {
  return parameters.weight.defined() ? std::make_optional<Layer>(parameters) : std::nullopt;
}

Fields fields(Linear& op) { return Fields(op.input, op.norm, op.projection); }

Tensor tiled_forward(const Linear& op, Saved& /*saved*/) {
  const auto norm = layer_if_defined<Norm>(op.norm);
  const auto projection = layer_if_defined<Dense>(op.projection);
  const Tensor rows = input_rows(op);
  Tensor result = allocate_output(op);
  const Matrix input = rows_of(rows);
  const Matrix output = flat_rows(result);
  parallel_tiles(input.rows, kRowTile, [&](Span tile) {
    if (norm && projection) {
      projection->apply(output.rows_in(tile), (*norm)(input.rows_in(tile)));
    } else if (norm) {
      norm->apply(output.rows_in(tile), input.rows_in(tile));
    } else if (projection) {
      projection->apply(output.rows_in(tile), input.rows_in(tile));
    }
  });
  return result;
}

Linear tiled_backward(const Linear& op, Saved& /*saved*/, const Tensor& upstream) {
  auto norm = layer_if_defined<Norm>(op.norm);
  auto projection = layer_if_defined<Dense>(op.projection);
  const Tensor rows = input_rows(op);
  const Tensor gradient = needs_gradient(op.input) ? allocate(op.input.sizes()) : Tensor();
  const Matrix input = rows_of(rows);
  const Matrix input_gradient = flat_rows(gradient);
  const Matrix output_gradient = flat_rows(upstream);
  parallel_tiles(input.rows, kRowTile, [&](Span tile) {
    const Matrix in = input.rows_in(tile);
    const Matrix slopes = output_gradient.rows_in(tile);
    if (norm && projection) {
      const Scratch normed = (*norm)(in);
      projection->backward(normed, slopes, normed);
      norm->backward(input_gradient.rows_in(tile), normed, in);
    } else if (norm) {
      norm->backward(input_gradient.rows_in(tile), slopes, in);
    } else if (projection) {
      projection->backward(input_gradient.rows_in(tile), slopes, in);
    }
  });
  return {gradient, norm ? norm->gradient() : Affine{},
          projection ? projection->gradient() : Affine{}};
}

/// `multiply`, with the longer side of the result shared among the threads. `bias` is one row.
void parallel_multiply(Matrix out, Matrix left, Matrix right, Matrix bias = {}) {
  constexpr int64_t kProductsPerThread = 1 << 18;
  const int64_t products = std::min(out.rows, out.columns) * right.rows;
  const int64_t unit = round_up(divide_up(kProductsPerThread, products), kLine);
  if (out.rows > out.columns) {
    parallel_spans(out.rows, unit, [&](Span rows) {
      multiply(out.rows_in(rows), left.rows_in(rows), right, bias);
    });
  } else {
    parallel_spans(out.columns, unit, [&](Span columns) {
      multiply(out.columns_in(columns), left, right.columns_in(columns), bias.columns_in(columns));
    });
  }
}

Tensor whole_forward(const Linear& op, Saved& /*saved*/) {
  Tensor result = allocate_output(op);
  parallel_multiply(flat_rows(result), rows_of(input_rows(op)), matrix(op.projection.weight).t(),
                    matrix(dense_floats(op.projection.bias)));
  return result;
}

Linear whole_backward(const Linear& op, Saved& /*saved*/, const Tensor& upstream) {
  const auto& [weight, bias] = op.projection;
  const Matrix slopes = flat_rows(upstream);
  Linear gradient;
  if (needs_gradient(op.input)) {
    gradient.input = allocate(op.input.sizes());
    parallel_multiply(flat_rows(gradient.input), slopes, matrix(weight));
  }
  if (needs_gradient(weight)) {
    gradient.projection.weight = allocate(weight.sizes());
    parallel_multiply(matrix(gradient.projection.weight), slopes.t(), rows_of(input_rows(op)));
  }
  if (needs_gradient(bias)) {
    gradient.projection.bias = allocate(bias.sizes());
    zero(matrix(gradient.projection.bias));
    add_rows(gradient.projection.bias.data_ptr<float>(), slopes);
  }
  return gradient;
}

}  // namespace

Tensor run(const Linear& op) {
  const auto tiled = [](const Linear& part) {
    return run_kernel(part, fields, tiled_forward, tiled_backward);
  };
  const bool few_rows = op.input.numel() <= kFewRows * op.input.size(-1);
  if (few_rows && op.projection.weight.defined()) {
    const Tensor normed = op.norm.weight.defined() ? tiled({op.input, op.norm}) : op.input;
    return run_kernel(Linear{.input = normed, .projection = op.projection}, fields, whole_forward,
                      whole_backward);
  }
  return op.norm.weight.defined() || op.projection.weight.defined() ? tiled(op) : op.input;
}

}  // namespace pleat::ops::cpu
