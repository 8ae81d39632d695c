#pragma once

#include <algorithm>
#include <cmath>

#include <ATen/CPUGeneratorImpl.h>

#include "ops/check.h"
#include "ops/linear.h"

namespace pleat::ops {

/// Draws the same values for every device and type, and remembers which need a gradient.
class RandomArguments {
 public:
  /// Values are rounded to `precision`, so that the reference starts from the same numbers.
  RandomArguments(torch::TensorOptions options, torch::Dtype precision, Gradients gradients)
      : options_(options), precision_(precision), gradients_(gradients) {}

  Tensor constant(torch::IntArrayRef shape, double scale = 1) {
    return rounded(scale * torch::randn(shape, generator_)).to(options_);
  }

  Tensor activation(torch::IntArrayRef shape) {
    return track(constant(shape), Gradients::kActivations);
  }

  Tensor weight(int64_t outputs, int64_t inputs) {
    return parameter({outputs, inputs}, 1 / std::sqrt(inputs));
  }

  Affine linear(int64_t outputs, int64_t inputs) {
    return {weight(outputs, inputs), parameter({outputs}, 0.5)};
  }

  Affine norm(int64_t channels) { return {parameter({channels}, 1), parameter({channels}, 0.5)}; }

  /// Has holes, and a second row and column that are empty unless they are the last.
  Tensor mask(torch::IntArrayRef shape) {
    const Tensor kept = torch::rand(shape, generator_) < 0.8;
    for (int64_t axis = 0; axis < kept.dim(); ++axis) {
      kept.slice(axis, 1, std::min<int64_t>(2, kept.size(axis) - 1)).zero_();
    }
    return kept.to(options_);
  }

  Tensor dropout(torch::IntArrayRef shape) { return 2 * mask(shape); }

  /// Geometry keeps the type of the weights.
  Tensor true_geometry(torch::IntArrayRef shape, double scale) {
    return widened(constant(shape, scale));
  }

  Tensor geometry(torch::IntArrayRef shape, double scale) {
    return track(true_geometry(shape, scale), Gradients::kActivations);
  }

  const std::vector<Tensor>& variables() const { return variables_; }

 private:
  Tensor rounded(const Tensor& values) const { return values.to(precision_); }

  static Tensor widened(const Tensor& values) {
    return values.to(torch::promote_types(values.scalar_type(), torch::kFloat32));
  }

  Tensor parameter(torch::IntArrayRef shape, double scale) {
    return track(widened(constant(shape, scale)), Gradients::kWeights);
  }

  Tensor track(Tensor values, Gradients kind) {
    if (gradients_ == Gradients::kAll || gradients_ == kind) {
      variables_.push_back(values.requires_grad_());
    }
    return values;
  }

  torch::TensorOptions options_;
  torch::Dtype precision_;
  Gradients gradients_;
  at::Generator generator_ = at::detail::createCPUGenerator(/*seed_val=*/1);
  std::vector<Tensor> variables_;
};

}  // namespace pleat::ops
