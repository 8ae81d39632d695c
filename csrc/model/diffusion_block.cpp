#include "model/diffusion_block.h"

namespace pleat {

DiffusionBlockImpl::DiffusionBlockImpl(int64_t channels, int64_t conditioning_channels,
                                       int64_t heads, int64_t transition_factor, KeyNorm key_norm)
    : attention_(channels, conditioning_channels, heads, key_norm),
      transition_(channels, conditioning_channels, transition_factor) {
  register_module("attention", attention_);
  register_module("transition", transition_);
}

Steering DiffusionBlockImpl::steer(const SingleConditioning& conditioning, const Context& context) {
  return {attention_->steer(conditioning, context), transition_->steer(conditioning, context)};
}

Tensor DiffusionBlockImpl::forward(const Tensor& input, const Steering& steering,
                                   const Attend& attend, const Context& context) {
  const Tensor attended = attention_(input, steering.attention, attend, context);
  return transition_(attended, steering.transition, context);
}

Tensors pair_biases(const NormalizedProjection& projection, const Tensor& pair, int64_t blocks,
                    const Context& context) {
  // Each head gets a plane of its own, which every step of a sampler reads in order.
  const Tensor planes = projection->forward(pair, context).flatten(0, 2).t().contiguous();
  Tensors biases = planes.chunk(blocks);
  for (Tensor& bias : biases) {
    bias = bias.unflatten(1, pair.sizes().slice(0, 3)).transpose(0, 1);
  }
  return biases;
}

}  // namespace pleat
