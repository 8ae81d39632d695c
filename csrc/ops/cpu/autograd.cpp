#include "ops/cpu/autograd.h"

#include <algorithm>

#include <torch/autograd.h>

#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

using torch::autograd::AutogradContext;

struct Recorded : torch::CustomClassHolder {
  Backward backward;
  std::ptrdiff_t arguments = 0;
  std::ptrdiff_t required = 0;
};

struct FusedKernel : torch::autograd::Function<FusedKernel> {
  /// Autograd sees only `defined`: the `arguments` that are.
  static Tensor forward(AutogradContext* context, torch::TensorList /*defined*/,
                        const Tensors* arguments, const Forward* pass,
                        const c10::intrusive_ptr<Recorded>& recorded) {
    Saved saved(Saved::Pass::kForward);
    Tensor result = (*pass)(saved);
    Tensors all = *arguments;
    all.insert(all.end(), saved.required().begin(), saved.required().end());
    all.insert(all.end(), saved.stashed().begin(), saved.stashed().end());
    context->save_for_backward(std::move(all));
    recorded->arguments = std::ssize(*arguments);
    recorded->required = std::ssize(saved.required());
    context->saved_data["recorded"] = c10::IValue::make_capsule(recorded);
    return result;
  }

  static Tensors backward(AutogradContext* context, const Tensors& upstream) {
    TORCH_CHECK(!torch::GradMode::is_enabled(), "the fused kernels have no second derivative");
    const auto recorded =
        c10::static_intrusive_pointer_cast<Recorded>(context->saved_data["recorded"].toCapsule());
    const Tensors all = context->get_saved_variables();
    const auto required = all.begin() + recorded->arguments;
    const auto stashed = required + recorded->required;
    Tensors arguments(all.begin(), required);
    Saved saved(Saved::Pass::kBackward, {required, stashed}, {stashed, all.end()});
    size_t edge = 0;
    for (Tensor& argument : arguments) {
      if (argument.defined() && !context->needs_input_grad(edge++) && argument.requires_grad()) {
        argument = argument.detach();
      }
    }

    const Tensors gradients = recorded->backward(arguments, saved, upstream[0].contiguous());
    Tensors results;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].defined()) {
        results.push_back(arguments[i].requires_grad() ? gradients[i] : Tensor());
      }
    }
    results.resize(results.size() + 3);  // None for the other parameters of `forward`.
    return results;
  }
};

}  // namespace

Tensors Fields::get() const {
  Tensors tensors(fields_.size());
  std::ranges::transform(fields_, tensors.begin(), [](const Tensor* field) { return *field; });
  return tensors;
}

void Fields::set(const Tensors& tensors) const {
  for (size_t i = 0; i < fields_.size(); ++i) {
    *fields_[i] = tensors[i];
  }
}

bool Fields::need_gradients() const {
  return torch::GradMode::is_enabled() &&
         std::ranges::any_of(fields_, [](const Tensor* field) { return needs_gradient(*field); });
}

Tensor record(const Tensors& arguments, const Forward& forward, Backward backward) {
  const auto recorded = c10::make_intrusive<Recorded>();
  recorded->backward = std::move(backward);

  Tensors defined = arguments;
  std::erase_if(defined, [](const Tensor& argument) { return !argument.defined(); });
  return FusedKernel::apply(torch::TensorList(defined), &arguments, &forward, recorded);
}

}  // namespace pleat::ops::cpu
