#include "model/atom_transition.h"

namespace pleat {

ConditionedTransitionImpl::ConditionedTransitionImpl(int64_t channels, int64_t factor)
    : norm_(register_module("norm", AdaptiveLayerNorm(channels))),
      gate_(register_module("gate",
                            Linear(channels, factor * channels, Init::kRelu, Bias::kWithout))),
      expand_(register_module("expand",
                              Linear(channels, factor * channels, Init::kRelu, Bias::kWithout))),
      contract_(register_module("contract",
                                Linear(factor * channels, channels, Init::kLeCun, Bias::kWithout))),
      branch_gate_(register_module("branch_gate", branch_gate(channels))) {}

Tensor ConditionedTransitionImpl::forward(const Tensor& input,
                                          const SingleConditioning& conditioning,
                                          const Context& context) {
  const Tensor normalized = norm_(standardize(input, context), conditioning, context);
  const Tensor hidden = torch::silu(gate_(normalized, context)) * expand_(normalized, context);
  return input.addcmul(branch_gate_(conditioning.plain, context).sigmoid(),
                       contract_(hidden, context));
}

}  // namespace pleat
