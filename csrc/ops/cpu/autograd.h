#pragma once

// Joins a kernel's forward and backward passes to LibTorch's autograd.

#include <functional>
#include <vector>

#include "ops/cpu/saved.h"
#include "ops/linear.h"

namespace pleat::ops::cpu {

/// The tensors among an operation's arguments, defined or not.
class Fields {
 public:
  explicit Fields(auto&... arguments) { (add(arguments), ...); }

  Tensors get() const;
  void set(const Tensors& tensors) const;
  void clear() const { set(Tensors(fields_.size())); }
  bool need_gradients() const;

 private:
  void add(Tensor& tensor) { fields_.push_back(&tensor); }
  void add(Affine& layer) { fields_.insert(fields_.end(), {&layer.weight, &layer.bias}); }

  std::vector<Tensor*> fields_;
};

using Forward = std::function<Tensor(Saved& saved)>;
using Backward =
    std::function<Tensors(const Tensors& arguments, Saved& saved, const Tensor& upstream)>;

/// Runs `forward` as one node of the graph, whose gradients for `arguments` come from `backward`.
Tensor record(const Tensors& arguments, const Forward& forward, Backward backward);

/// Runs a kernel, given three functions:
///
///     Fields fields(Op& op);
///     Tensor forward(const Op& op, Saved& saved);
///     Op backward(const Op& op, Saved& saved, const Tensor& upstream);
///
/// `backward` gets a contiguous `upstream`, and returns the gradient of each argument that
/// `requires_grad` in that argument's place.
template <typename Op>
Tensor run_kernel(Op op, auto* fields, auto* forward, auto* backward) {
  if (!fields(op).need_gradients()) {
    const torch::NoGradGuard no_gradients;
    Saved nothing(Saved::Pass::kInference);
    return forward(op, nothing);
  }
  Op settings = op;  // Autograd keeps the tensors, so that it can check and free them.
  fields(settings).clear();
  return record(
      fields(op).get(), [&](Saved& saved) { return forward(op, saved); },
      [=](const Tensors& arguments, Saved& saved, const Tensor& upstream) {
        Op restored = settings;
        fields(restored).set(arguments);
        Op gradients = backward(restored, saved, upstream);
        return fields(gradients).get();
      });
}

}  // namespace pleat::ops::cpu
