#include "model/transition.h"

#include "ops/transition.h"

namespace pleat {

TransitionImpl::TransitionImpl(int64_t channels, int64_t factor)
    : norm_(register_module("norm", LayerNorm(channels))),
      expand_(register_module("expand", Linear(channels, factor * channels, Init::kRelu))),
      contract_(register_module("contract", Linear(factor * channels, channels, Init::kZero))) {}

Tensor TransitionImpl::forward(const Tensor& input, const Context& context) {
  return ops::run(ops::Transition{input, norm_->affine, expand_->affine, contract_->affine},
                  context.kernels);
}

}  // namespace pleat
