#include "model/adaptive_norm.h"

#include <ATen/OpMathType.h>

#include "ops/gating.h"

namespace pleat {

Tensor standardize(const Tensor& input, const Context& context) {
  const auto options = input.options().dtype(at::toOpMathType(input.scalar_type()));
  const ops::Affine identity{torch::ones({input.size(-1)}, options),
                             torch::zeros({input.size(-1)}, options)};
  return ops::run(ops::Linear{.input = input, .norm = identity}, context.kernels);
}

NormalizedProjectionImpl::NormalizedProjectionImpl(int64_t inputs, int64_t outputs, Init init)
    : scale_(register_parameter("scale", torch::ones({inputs}))),
      projection_(register_module("projection", Linear(inputs, outputs, init, Bias::kWithout))) {}

ops::Linear NormalizedProjectionImpl::of(const Tensor& input) const {
  return {input, {scale_, torch::zeros_like(scale_)}, projection_->affine};
}

Tensor NormalizedProjectionImpl::forward(const Tensor& input, const Context& context) const {
  return ops::run(of(input), context.kernels);
}

Tensor Modulation::operator()(const Tensor& standardized, const Context& context) const {
  return ops::run(ops::Gating{scale, standardized, offset}, context.kernels);
}

AdaptiveLayerNormImpl::AdaptiveLayerNormImpl(int64_t channels, int64_t conditioning_channels)
    : conditioning_scale_(
          register_parameter("conditioning_scale", torch::ones({conditioning_channels}))),
      gate_(register_module("gate", Linear(conditioning_channels, channels, Init::kZero))),
      offset_(register_module(
          "offset", Linear(conditioning_channels, channels, Init::kZero, Bias::kWithout))) {}

Modulation AdaptiveLayerNormImpl::forward(const SingleConditioning& conditioning,
                                          const Context& context) const {
  // Scaling the weights, and not the conditioning, saves a pass over the positions.
  const auto project = [&](const Linear& layer) {
    const ops::Affine scaled{layer->affine.weight * conditioning_scale_, layer->affine.bias};
    return ops::run(ops::Linear{.input = conditioning.standardized, .projection = scaled},
                    context.kernels);
  };
  return {project(gate_), project(offset_)};
}

Linear branch_gate(int64_t channels, int64_t conditioning_channels) {
  Linear gate(conditioning_channels, channels, Init::kZero);
  gate->affine.bias.detach().fill_(-2);
  return gate;
}

}  // namespace pleat
