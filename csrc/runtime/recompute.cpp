#include "runtime/recompute.h"

#include <torch/autograd.h>

#include "runtime/allocator.h"

namespace pleat {
namespace {

using torch::autograd::AutogradContext;

struct SavedBlock : torch::CustomClassHolder {
  explicit SavedBlock(Block function) : block(std::move(function)) {}
  Block block;
};

struct Recompute : torch::autograd::Function<Recompute> {
  /// `anchor` needs a gradient, so that the block's parameters get theirs even if no input does.
  static Tensors forward(AutogradContext* saved, at::TensorList inputs, const Tensor& /*anchor*/,
                         const Block& block) {
    saved->save_for_backward(inputs.vec());
    saved->saved_data["block"] = c10::IValue::make_capsule(c10::make_intrusive<SavedBlock>(block));
    saved->set_materialize_grads(false);
    return block(inputs.vec());
  }

  static Tensors backward(AutogradContext* saved, const Tensors& output_gradients) {
    Tensors inputs = saved->get_saved_variables();
    for (Tensor& input : inputs) {
      input = input.detach().requires_grad_(input.requires_grad());
    }
    const torch::AutoGradMode record(true);
    const auto capsule = saved->saved_data["block"].toCapsule();
    const Tensors outputs = static_cast<SavedBlock&>(*capsule).block(inputs);

    Tensors roots;
    Tensors root_gradients;
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (output_gradients[i].defined() && outputs[i].requires_grad()) {
        roots.push_back(outputs[i]);
        root_gradients.push_back(output_gradients[i]);
      }
    }
    if (!roots.empty()) {
      torch::autograd::backward(roots, root_gradients);
    }

    Tensors gradients(inputs.size() + 2);  // The anchor and the block have none.
    std::ranges::transform(inputs, gradients.begin(), [](const Tensor& x) { return x.grad(); });
    return gradients;
  }
};

}  // namespace

Tensors recomputable(const Context& context, const Tensors& inputs, const Block& block) {
  if (context.activation_budget == nullptr || !torch::GradMode::is_enabled()) {
    return block(inputs);
  }
  if (*context.activation_budget <= 0) {
    const Tensor anchor = torch::empty({0}, inputs.front().device()).requires_grad_();
    return Recompute::apply(at::TensorList(inputs), anchor, block);
  }
  const c10::Device device = inputs.front().device();
  const int64_t before = allocated_bytes(device);
  Tensors outputs = block(inputs);
  const int64_t kept = allocated_bytes(device) - before;
  int64_t& left = *context.activation_budget;
  left = left >= 2 * kept ? left - kept : 0;  // Unless another like it fits, this was the last.
  return outputs;
}

}  // namespace pleat
