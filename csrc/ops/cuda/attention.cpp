#include "ops/cuda/attention.h"

#include <cmath>
#include <limits>

#include <c10/core/DeviceGuard.h>

#include "ops/cuda/backend.h"

namespace pleat::ops::cuda {
namespace {

/// With fewer logits than this in a line, nearly all of each tile would be padding.
constexpr int64_t kFewestLogits = 256;

constexpr int64_t kSoftmaxFloats = sizeof(kernels::Softmax) / sizeof(float);

int64_t padded(int64_t count) {
  return kernels::round_up(static_cast<int>(count), kernels::kAttentionTile);
}

/// `tensor` in the corner of a new one.
Tensor pad(const Tensor& tensor, torch::IntArrayRef shape, torch::Dtype dtype, double fill) {
  Tensor whole = at::empty(shape, tensor.options().dtype(dtype));
  if (shape != tensor.sizes()) {
    whole.fill_(fill);
  }
  whole.as_strided(tensor.sizes(), whole.strides()).copy_(tensor);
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
                     .key_mask = pad(op.key_mask.expand({lines, keys}), {lines, padded(keys)},
                                     torch::kFloat32, -std::numeric_limits<double>::infinity())};
  if (op.bias.defined()) {
    const int64_t biases = op.bias.size(0) == 1 ? 1 : lines;
    prepared.bias = pad(op.bias.expand({biases, heads, queries, keys}),
                        {biases, heads, padded(queries), padded(keys)}, torch::kBFloat16, 0);
  }
  return prepared;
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
      softmax_(allocate_floats(
          {output.size(0), output.size(2), padded(output.size(1)), kSoftmaxFloats}, output)) {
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
          .query = heads_of(op_.query),
          .key = heads_of(op_.key),
          .value = heads_of(op_.value),
          .output = heads_of(output_),
          .bias = op_.bias.defined() ? heads_of(op_.bias.transpose(1, 2)) : kernels::Heads{},
          .key_mask = floats(op_.key_mask, output_.size(0) * padded(op_.key.size(1))),
          .masked_logit = kMaskedLogit,
          .scale = static_cast<float>(1 / std::sqrt(output_.size(3))),
          .softmax = static_cast<kernels::Softmax*>(softmax_.data_ptr())};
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
  const int lines = task.forward.lines;
  const bool shared = bias.size(0) == 1;
  task.bias_groups = shared ? kernels::shared_bias_groups(lines, bias.numel()) : lines;
  const Tensor groups =
      allocate_floats({task.bias_groups, bias.size(1), bias.size(2), bias.size(3)}, bias);
  task.bias_gradient = groups.data_ptr<float>();
  launch(task);
  const Tensor unpadded = groups.narrow(2, 0, output_.size(1)).narrow(3, 0, op_.key.size(1));
  return shared ? unpadded.sum(0, /*keepdim=*/true) : unpadded;
}

bool supports(const Attention& op) {
  return suits_kernels(op.query) && suits_kernels(op.key) && suits_kernels(op.value) &&
         is_head_width(op.query.size(3)) && op.value.size(3) == op.query.size(3) &&
         op.query.size(1) * op.key.size(1) >= kFewestLogits;
}

Tensor run(const Attention& op) {
  const c10::DeviceGuard guard(op.query.device());
  const OptionalTensor bias = op.bias.defined() ? OptionalTensor(op.bias) : std::nullopt;
  return AttentionFunction::apply(op.query, op.key, op.value, bias, op.key_mask);
}

}  // namespace pleat::ops::cuda
