// One product makes the queries, keys, values, gates and biases side by side. Attention reads them
// in place along either axis, and writes their gradients into one matrix of the same layout.

#include <c10/core/DeviceGuard.h>

#include "ops/cuda/attention.h"
#include "ops/cuda/backend.h"
#include "ops/cuda/kernels/rows.h"
#include "ops/cuda/layers.h"

namespace pleat::ops::cuda {
namespace {

/// The columns for a projected bias are padded to a multiple of this: one sector of memory.
constexpr int kBiasColumns = 16;

enum Projection { kQuery, kKey, kValue, kGate, kBias };

/// Views of [token, channel] matrices whose tokens are the cells of a grid.
struct Grid {
  int64_t rows;
  int64_t heads;
  int64_t width;  ///< Of all heads together
  Axis axis;

  Tensor as_lines(const Tensor& tokens) const {
    const Tensor grid = tokens.unflatten(0, {rows, -1});
    return axis == Axis::kRows ? grid : grid.transpose(0, 1);
  }

  /// [line, position, head, channel]
  Tensor as_heads(const Tensor& tokens) const { return as_lines(tokens).unflatten(2, {heads, -1}); }

  Tensor columns(const Tensor& projected, Projection which) const {
    return projected.slice(1, which * width,
                           which == kBias ? projected.size(1) : (which + 1) * width);
  }

  Tensor heads_in(const Tensor& projected, Projection which) const {
    return as_heads(columns(projected, which));
  }

  bool has_bias(const Tensor& projected) const { return projected.size(1) > kBias * width; }

  /// [1, head, query, key]
  Tensor bias_in(const Tensor& projected) const {
    return as_lines(columns(projected, kBias).narrow(1, 0, heads)).permute({2, 0, 1}).unsqueeze(0);
  }

  c10::IValue saved() const { return std::tuple(rows, heads, width, axis == Axis::kRows); }

  static Grid from_saved(const c10::IValue& saved) {
    const auto [rows, heads, width, by_rows] =
        saved.to<std::tuple<int64_t, int64_t, int64_t, bool>>();
    return {rows, heads, width, by_rows ? Axis::kRows : Axis::kColumns};
  }
};

/// From the projections to sigmoid(gate) × attention.
struct GatedAttentionFunction : Function<GatedAttentionFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& projections,
                        const Tensor& gate_bias, const OptionalTensor& bias, const Tensor& mask,
                        const Grid& grid) {
    const Tensor projected = projections.detach();
    const Tensor attended = allocate({projected.size(0), grid.width}, projected);
    const AttentionPass pass(
        {.query = grid.heads_in(projected, kQuery),
         .key = grid.heads_in(projected, kKey),
         .value = grid.heads_in(projected, kValue),
         .bias = grid.has_bias(projected) ? grid.bias_in(projected) : bias.value_or(Tensor()),
         .key_mask = grid.axis == Axis::kRows ? mask : mask.t()},
        grid.as_heads(attended));

    const Tensor gated = allocate(attended.sizes(), attended);
    launch(kernels::Gate{.gate = matrix(grid.columns(projected, kGate)),
                         .bias = floats(gate_bias, grid.width),
                         .value = matrix(attended),
                         .output = matrix(gated)});

    variable_list saved = pass.tensors();
    saved.insert(saved.end(), {projected, gate_bias, attended});
    context->save_for_backward(saved);
    context->saved_data["grid"] = grid.saved();
    context->saved_data["differentiate_bias"] = bias && bias->requires_grad();
    return gated;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const Tensor& projected = saved.end()[-3];
    const Tensor& gate_bias = saved.end()[-2];
    const Tensor& attended = saved.end()[-1];
    const Grid grid = Grid::from_saved(context->saved_data["grid"]);

    const Tensor gated_gradient = vectorized(gradients[0]);
    const Tensor attended_gradient = allocate(attended.sizes(), attended);
    const Tensor gradient = allocate(projected.sizes(), projected);
    const Tensor sums = allocate_sums(attended);
    launch(kernels::GateBackward{.gate = matrix(grid.columns(projected, kGate)),
                                 .bias = floats(gate_bias, grid.width),
                                 .value = matrix(attended),
                                 .output_gradient = matrix(gated_gradient),
                                 .gate_gradient = matrix(grid.columns(gradient, kGate)),
                                 .value_gradient = matrix(attended_gradient),
                                 .sums = sums.data_ptr<float>()});

    Tensor bias_gradient = AttentionPass(saved).backward(
        grid.as_heads(attended_gradient),
        {grid.heads_in(gradient, kQuery), grid.heads_in(gradient, kKey),
         grid.heads_in(gradient, kValue)},
        grid.has_bias(projected) || context->saved_data["differentiate_bias"].toBool());
    if (grid.has_bias(projected)) {
      grid.columns(gradient, kBias).zero_();
      grid.bias_in(gradient).copy_(std::exchange(bias_gradient, Tensor()));
    }
    return {gradient, sums.sum(0), bias_gradient, {}, {}};
  }
};

Tensor stack_weights(const AxialAttention& op) {
  std::vector<Tensor> weights{op.query, op.key, op.value, op.gate.weight};
  if (op.bias_projection.defined()) {
    const int64_t padding = kernels::round_up(static_cast<int>(op.heads), kBiasColumns) - op.heads;
    weights.push_back(op.bias_projection);
    weights.push_back(op.query.new_zeros({padding, op.query.size(1)}));
  }
  return torch::cat(weights);
}

}  // namespace

bool supports(const AxialAttention& op) {
  return can_normalize(op.input, op.norm) && is_head_width(op.query.size(0) / op.heads) &&
         op.value.sizes() == op.query.sizes() && op.gate.bias.defined() && op.output.bias.defined();
}

Tensor run(const AxialAttention& op) {
  const c10::DeviceGuard guard(op.input.device());
  const Grid grid{op.input.size(0), op.heads, op.query.size(0), op.axis};
  OptionalTensor bias;
  if (op.bias.defined() && !op.bias_projection.defined()) {
    bias = op.bias.unsqueeze(0);
  }
  const auto [normed, skip] = normalize(as_tokens(op.input), op.norm);
  const Tensor gated = GatedAttentionFunction::apply(project(normed, stack_weights(op)),
                                                     as_floats(op.gate.bias), bias, op.mask, grid);

  const bool by_rows = op.axis == Axis::kRows;
  const Tensor dropout = op.dropout.defined()
                             ? op.dropout.expand({op.input.size(by_rows ? 1 : 0), op.input.size(2)})
                             : op.dropout;
  return add_update(skip, project(gated, op.output.weight), op.output.bias, dropout,
                    by_rows ? 1 : op.input.size(1))
      .view(op.input.sizes());
}

}  // namespace pleat::ops::cuda
