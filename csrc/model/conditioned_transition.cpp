#include "model/conditioned_transition.h"

#include "ops/gating.h"

namespace pleat {

SwiGlu::SwiGlu(torch::nn::Module& parent, int64_t channels, int64_t factor, Init last)
    : gate_(channels, factor * channels, Init::kRelu, Bias::kWithout),
      expand_(channels, factor * channels, Init::kRelu, Bias::kWithout),
      contract_(factor * channels, channels, last, Bias::kWithout) {
  parent.register_module("gate", gate_);
  parent.register_module("expand", expand_);
  parent.register_module("contract", contract_);
}

Tensor SwiGlu::operator()(const Tensor& input, const Context& context) {
  const ops::Gating hidden{.logits = gate_(input, context),
                           .values = expand_(input, context),
                           .activation = ops::Activation::kSwish};
  return contract_(ops::run(hidden, context.kernels), context);
}

GatedTransitionImpl::GatedTransitionImpl(int64_t channels, int64_t factor)
    : norm_(register_module("norm", LayerNorm(channels))),
      layers_(*this, channels, factor, Init::kZero) {}

Tensor GatedTransitionImpl::forward(const Tensor& input, const Context& context) {
  return input + layers_(norm_(input, context), context);
}

ConditionedTransitionImpl::ConditionedTransitionImpl(int64_t channels,
                                                     int64_t conditioning_channels, int64_t factor)
    : norm_(register_module("norm", AdaptiveLayerNorm(channels, conditioning_channels))),
      layers_(*this, channels, factor, Init::kLeCun),
      branch_gate_(register_module("branch_gate", branch_gate(channels, conditioning_channels))) {}

TransitionSteering ConditionedTransitionImpl::steer(const SingleConditioning& conditioning,
                                                    const Context& context) {
  return {norm_(conditioning, context), branch_gate_(conditioning.plain, context)};
}

Tensor ConditionedTransitionImpl::forward(const Tensor& input, const TransitionSteering& steering,
                                          const Context& context) {
  const Tensor update = layers_(steering.norm(standardize(input, context), context), context);
  return ops::run(ops::Gating{steering.gate, update, input}, context.kernels);
}

}  // namespace pleat
