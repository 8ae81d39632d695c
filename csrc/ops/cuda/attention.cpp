#include "ops/cuda/attention.h"

#include <cmath>

#include <c10/core/DeviceGuard.h>

#include "ops/cuda/backend.h"
#include "ops/reference/backend.h"

namespace pleat::ops::cuda {
namespace {

/// With fewer logits than this in a line, nearly all of each tile would be padding.
constexpr int64_t kFewestLogits = 256;

int64_t tiles_for(int64_t count) {
  return kernels::divide_up(static_cast<int>(count), kernels::kAttentionTile);
}

/// Room for `count` objects of a kernel's own type.
template <typename T>
Tensor allocate_objects(int64_t count, const Tensor& like) {
  return allocate_floats({count, sizeof(T) / sizeof(float)}, like);
}

/// From [line, key] to kernels::MaskTile.
Tensor tile_mask(const Tensor& key_mask, const Tensor& like) {
  const Tensor mask = key_mask.to(like.device(), torch::kFloat32);
  Tensor tiles = allocate_objects<kernels::MaskTile>(mask.size(0) * tiles_for(mask.size(1)), like);
  launch(kernels::TileMask{.lines = static_cast<int>(mask.size(0)),
                           .keys = static_cast<int>(mask.size(1)),
                           .mask = mask.const_data_ptr<float>(),
                           .line_stride = mask.stride(0),
                           .key_stride = mask.stride(1),
                           .tiles = static_cast<kernels::MaskTile*>(tiles.data_ptr())});
  return tiles;
}

/// `bias` in bfloat16, with zeros up to whole tiles.
Tensor tile_bias(const Tensor& bias) {
  const std::array shape{bias.size(0), bias.size(1),
                         tiles_for(bias.size(2)) * kernels::kAttentionTile,
                         tiles_for(bias.size(3)) * kernels::kAttentionTile};
  if (bias.sizes().equals(shape)) {
    return vectorized(bias);
  }
  Tensor whole = at::zeros(shape, bias.options().dtype(torch::kBFloat16));
  whole.as_strided(bias.sizes(), whole.strides()).copy_(bias);
  return whole;
}

kernels::Heads heads_of(const Tensor& tensor) {
  return {.first = matrix(tensor.select(2, 0).select(0, 0)),
          .line_stride = tensor.size(0) > 1 ? tensor.stride(0) : 0,
          .head_stride = tensor.stride(2)};
}

Attention prepare(const Attention& op) {
  const int64_t lines = op.query.size(0);
  const int64_t queries = op.query.size(1);
  const int64_t heads = op.query.size(2);
  const int64_t keys = op.key.size(1);
  const std::array shape{lines, keys, heads, op.query.size(3)};
  Attention prepared{.query = vectorized(op.query),
                     .key = vectorized(op.key.expand(shape)),
                     .value = vectorized(op.value.expand(shape)),
                     .key_mask = tile_mask(op.key_mask.expand({lines, keys}), op.query)};
  if (op.bias.defined()) {
    prepared.bias = tile_bias(op.bias.expand({-1, heads, queries, keys}));
  }
  return prepared;
}

bool suits_attention(const Tensor& query, const Tensor& key, const Tensor& value) {
  return suits_kernels(query) && suits_kernels(key) && suits_kernels(value) &&
         is_head_width(query.size(3)) && value.size(3) == query.size(3);
}

struct AttentionFunction : Function<AttentionFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& query, const Tensor& key,
                        const Tensor& value, const OptionalTensor& bias, const Tensor& key_mask) {
    const Tensor output = allocate(query.sizes(), query);
    const AttentionPass pass({query, key, value, bias.value_or(Tensor()), key_mask}, output);
    context->save_for_backward(pass.tensors());
    context->saved_data["differentiate_bias"] = bias && bias->requires_grad();
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const auto like = [](const Tensor& tensor) { return allocate(tensor.sizes(), tensor); };
    const AttentionGradients result{like(saved[0]), like(saved[1]), like(saved[2])};
    const Tensor bias_gradient = AttentionPass(saved).backward(
        vectorized(gradients[0]), result, context->saved_data["differentiate_bias"].toBool());
    return {result.query, result.key, result.value, bias_gradient, {}};
  }
};

}  // namespace

bool is_head_width(int64_t channels) {
  return channels % kernels::kVectorSize == 0 && channels <= kernels::kWidestHead;
}

AttentionPass::AttentionPass(const Attention& op, const Tensor& output)
    : op_(prepare(op)),
      output_(output),
      softmax_(allocate_objects<kernels::SoftmaxTile>(
          output.size(0) * output.size(2) * tiles_for(output.size(1)), output)) {
  launch(arguments());
}

AttentionPass::AttentionPass(const variable_list& saved)
    : op_{saved[0], saved[1], saved[2], saved[3], saved[4]},
      output_(saved[5]),
      softmax_(saved[6]) {}

variable_list AttentionPass::tensors() const {
  return {op_.query, op_.key, op_.value, op_.bias, op_.key_mask, output_, softmax_};
}

kernels::Attention AttentionPass::arguments() const {
  return {.lines = static_cast<int>(output_.size(0)),
          .heads = static_cast<int>(output_.size(2)),
          .biases = op_.bias.defined() ? static_cast<int>(op_.bias.size(0)) : 1,
          .query = heads_of(op_.query),
          .key = heads_of(op_.key),
          .value = heads_of(op_.value),
          .output = heads_of(output_),
          .bias = op_.bias.defined() ? heads_of(op_.bias.transpose(1, 2)) : kernels::Heads{},
          .mask = static_cast<const kernels::MaskTile*>(op_.key_mask.const_data_ptr()),
          .scale = static_cast<float>(1 / std::sqrt(output_.size(3))),
          .softmax = static_cast<kernels::SoftmaxTile*>(softmax_.data_ptr())};
}

Tensor AttentionPass::backward(const Tensor& output_gradient, const AttentionGradients& gradients,
                               bool differentiate_bias) const {
  kernels::AttentionBackward task{.forward = arguments(),
                                  .output_gradient = heads_of(output_gradient),
                                  .query_gradient = heads_of(gradients.query),
                                  .key_gradient = heads_of(gradients.key),
                                  .value_gradient = heads_of(gradients.value)};
  if (!differentiate_bias) {
    launch(task);
    return {};
  }
  const Tensor& bias = op_.bias;
  const int biases = task.forward.biases;
  const int each = kernels::groups_per_bias(task.forward.lines / biases, bias.numel());
  task.bias_groups = each * biases;
  const Tensor groups =
      allocate_floats({each, biases, bias.size(1), bias.size(2), bias.size(3)}, bias);
  task.bias_gradient = groups.data_ptr<float>();
  launch(task);
  const Tensor unpadded = groups.narrow(3, 0, output_.size(1)).narrow(4, 0, op_.key.size(1));
  return each > 1 ? unpadded.sum(0) : unpadded[0];
}

bool supports(const Attention& op) {
  return suits_attention(op.query, op.key, op.value) &&
         op.query.size(1) * op.key.size(1) >= kFewestLogits;
}

Tensor run(const Attention& op) {
  const c10::DeviceGuard guard(op.query.device());
  const OptionalTensor bias = op.bias.defined() ? OptionalTensor(op.bias) : std::nullopt;
  return AttentionFunction::apply(op.query, op.key, op.value, bias, op.key_mask);
}

bool supports(const WindowAttention& op) {
  return suits_attention(op.query, op.key, op.value) &&
         op.bias.size(2) * op.bias.size(3) >= kFewestLogits;
}

/// The windows of all samples are the lines of one call.
Tensor run(const WindowAttention& op) {
  const c10::DeviceGuard guard(op.query.device());
  const auto [query, key, value] = reference::cut_windows(op);
  const Tensor attended =
      AttentionFunction::apply(query.flatten(0, 1), key.flatten(0, 1), value.flatten(0, 1),
                               OptionalTensor(op.bias), op.key_mask.repeat({query.size(0), 1}));
  return attended.view(query.sizes()).flatten(1, 2).narrow(1, 0, op.query.size(1));
}

}  // namespace pleat::ops::cuda
