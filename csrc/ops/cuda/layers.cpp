#include "ops/cuda/layers.h"

#include <c10/core/DeviceGuard.h>

#include "ops/cuda/backend.h"
#include "ops/cuda/kernels/rows.h"
#include "ops/reference/backend.h"

namespace pleat::ops::cuda {
namespace {

struct NormalizeFunction : Function<NormalizeFunction> {
  static variable_list forward(AutogradContext* context, const Tensor& input, const Tensor& scale,
                               const Tensor& offset) {
    const Tensor normed = allocate(input.sizes(), input);
    launch(kernels::Normalize{.input = matrix(input),
                              .norm = norm_of(scale, offset, input.size(1)),
                              .output = matrix(normed)});
    context->set_materialize_grads(false);
    context->save_for_backward({input, scale, offset});
    return {normed, input};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    if (!gradients[0].defined()) {
      return {gradients[1], {}, {}};
    }
    const variable_list saved = context->get_saved_variables();
    const NormGradients result = normalize_backward(
        saved[0], {saved[1], saved[2]}, vectorized(gradients[0]), vectorized(gradients[1]));
    return {result.input, result.scale, result.offset};
  }
};

/// input × weightᵀ, or with a bias relu(input × weightᵀ + bias) by cuBLAS's epilogue.
struct ProjectFunction : Function<ProjectFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& master_weight,
                        const OptionalTensor& relu_bias) {
    const Tensor weight = master_weight.to(input.scalar_type());
    const Tensor output =
        relu_bias ? at::_addmm_activation(relu_bias->to(input.scalar_type()), input, weight.t())
                  : at::mm(input, weight.t());
    context->save_for_backward({input, weight, relu_bias ? output : Tensor()});
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    Tensor gradient = vectorized(gradients[0]);
    Tensor bias_gradient;
    if (const Tensor& output = saved[2]; output.defined()) {
      const Tensor before_relu = allocate(output.sizes(), output);
      const Tensor sums = allocate_sums(output);
      launch(kernels::ReluBackward{.output = matrix(output),
                                   .output_gradient = matrix(gradient),
                                   .input_gradient = matrix(before_relu),
                                   .sums = sums.data_ptr<float>()});
      gradient = before_relu;
      bias_gradient = sums.sum(0);
    }
    return {context->needs_input_grad(0) ? at::mm(gradient, saved[1]) : Tensor(),
            context->needs_input_grad(1) ? weight_gradient(gradient, saved[0]) : Tensor(),
            bias_gradient};
  }
};

struct ResidualFunction : Function<ResidualFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& update,
                        const Tensor& bias, const OptionalTensor& dropout, int64_t run) {
    TORCH_CHECK(update.sizes() == input.sizes(), "the update has the shape ", update.sizes());
    const Tensor factors = dropout.value_or(Tensor());
    const Tensor output = allocate(input.sizes(), input);
    launch(kernels::Residual{.input = matrix(input),
                             .update = matrix(update),
                             .bias = floats(bias, input.size(1)),
                             .dropout = {matrix(factors), static_cast<int>(run)},
                             .output = matrix(output)});
    context->save_for_backward({factors});
    context->saved_data["run"] = run;
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const Tensor factors = context->get_saved_variables()[0];
    const auto run = static_cast<int>(context->saved_data["run"].toInt());
    const Tensor gradient = vectorized(gradients[0]);
    const Tensor dropped = factors.defined() ? allocate(gradient.sizes(), gradient) : gradient;
    const Tensor sums = allocate_sums(gradient);
    launch(kernels::ResidualBackward{.output_gradient = matrix(gradient),
                                     .dropout = {matrix(factors), run},
                                     .update_gradient = matrix(dropped),
                                     .sums = sums.data_ptr<float>()});
    return {gradient, dropped, sums.sum(0), {}, {}};
  }
};

}  // namespace

bool can_normalize(const Tensor& input, const Affine& norm) {
  return suits_kernels(input) && input.size(-1) <= kernels::kWidestNorm && norm.weight.defined() &&
         norm.bias.defined();
}

Normalized normalize(const Tensor& input, const Affine& norm) {
  const variable_list outputs =
      NormalizeFunction::apply(input, as_floats(norm.weight), as_floats(norm.bias));
  return {outputs[0], outputs[1]};
}

NormGradients normalize_backward(const Tensor& input, const Affine& norm,
                                 const Tensor& normed_gradient, const Tensor& skip_gradient) {
  const Tensor input_gradient = allocate(input.sizes(), input);
  const Tensor sums = allocate_sums(input, 2);
  launch(kernels::NormalizeBackward{.input = matrix(input),
                                    .norm = norm_of(norm.weight, norm.bias, input.size(1)),
                                    .output_gradient = matrix(normed_gradient),
                                    .skip_gradient = matrix(skip_gradient),
                                    .input_gradient = matrix(input_gradient),
                                    .sums = sums.data_ptr<float>()});
  const Tensor totals = sums.unflatten(0, {2, -1}).sum(1);
  return {input_gradient, totals[0], totals[1]};
}

Tensor project(const Tensor& input, const Tensor& weight) {
  return ProjectFunction::apply(input, weight, OptionalTensor());
}

Tensor add_update(const Tensor& skip, const Tensor& update, const Tensor& bias,
                  const Tensor& factors, int64_t run) {
  return ResidualFunction::apply(skip, update, as_floats(bias), OptionalTensor(vectorized(factors)),
                                 run);
}

Tensor allocate_sums(const Tensor& tokens, int64_t planes) {
  const int groups = kernels::row_groups(static_cast<int>(tokens.size(0)));
  return allocate_floats({planes * groups, tokens.size(1)}, tokens);
}

bool supports(const Linear& op) { return can_normalize(op.input, op.norm); }

Tensor run(const Linear& op) {
  const c10::DeviceGuard guard(op.input.device());
  const Tensor normed = normalize(as_tokens(op.input), op.norm).normed.view(op.input.sizes());
  return reference::run(Linear{.input = normed, .projection = op.projection});
}

bool supports(const Transition& op) {
  return can_normalize(op.input, op.norm) && op.expand.weight.size(0) % kernels::kVectorSize == 0 &&
         op.expand.bias.defined() && op.contract.bias.defined();
}

Tensor run(const Transition& op) {
  const c10::DeviceGuard guard(op.input.device());
  const auto [normed, skip] = normalize(as_tokens(op.input), op.norm);
  const Tensor hidden =
      ProjectFunction::apply(normed, op.expand.weight, OptionalTensor(op.expand.bias));
  return add_update(skip, project(hidden, op.contract.weight), op.contract.bias)
      .view(op.input.sizes());
}

}  // namespace pleat::ops::cuda
