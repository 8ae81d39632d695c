#include "model/layers.h"

#include <ATen/CPUGeneratorImpl.h>

namespace pleat {
namespace {

/// Fills `weight` from a normal distribution cut at two deviations, rescaled to `variance`.
void truncated_normal(const Tensor& weight, double variance, const at::Generator& generator) {
  constexpr double kMassWithinTwo = 0.9544997361036416;
  constexpr double kDeviationAfterCut = 0.8796256610342398;
  weight.uniform_(-kMassWithinTwo, kMassWithinTwo, generator).erfinv_();
  weight.mul_(std::sqrt(2 * variance) / kDeviationAfterCut);
}

}  // namespace

LayerNormImpl::LayerNormImpl(int64_t channels)
    : affine{register_parameter("weight", torch::ones({channels})),
             register_parameter("bias", torch::zeros({channels}))} {}

Tensor LayerNormImpl::forward(const Tensor& input, const Context& context) const {
  return ops::run(ops::Linear{.input = input, .norm = affine}, context.kernels);
}

LinearImpl::LinearImpl(int64_t inputs, int64_t outputs, Init init, Bias bias) : init_(init) {
  affine.weight = register_parameter("weight", torch::zeros({outputs, inputs}));
  if (bias == Bias::kWith) {
    affine.bias = register_parameter("bias", torch::full({outputs}, init == Init::kGate ? 1. : 0.));
  }
}

Tensor LinearImpl::forward(const Tensor& input, const Context& context) const {
  return ops::run(ops::Linear{.input = input, .projection = affine}, context.kernels);
}

Tensor LinearImpl::after(const LayerNorm& norm, const Tensor& input, const Context& context) const {
  return ops::run(ops::Linear{input, norm->affine, affine}, context.kernels);
}

void LinearImpl::draw_weights(Seed seed) {
  const auto outputs = static_cast<double>(affine.weight.size(0));
  const auto inputs = static_cast<double>(affine.weight.size(1));
  const at::Generator generator = at::detail::createCPUGenerator(seed.value());
  const Tensor weight = torch::zeros(affine.weight.sizes());
  if (init_ == Init::kLeCun || init_ == Init::kRelu) {
    truncated_normal(weight, (init_ == Init::kRelu ? 2 : 1) / inputs, generator);
  } else if (init_ == Init::kGlorot) {
    const double limit = std::sqrt(6 / (inputs + outputs));
    weight.uniform_(-limit, limit, generator);
  }
  affine.weight.detach().copy_(weight);
}

void initialize(torch::nn::Module& module, Seed seed) {
  module.apply([&](const std::string& name, torch::nn::Module& child) {
    if (auto* linear = child.as<LinearImpl>()) {
      linear->draw_weights(seed.at(name));
    }
  });
}

int64_t count_parameters(const torch::nn::Module& module) {
  int64_t count = 0;
  for (const Tensor& parameter : module.parameters()) {
    count += parameter.numel();
  }
  return count;
}

}  // namespace pleat
