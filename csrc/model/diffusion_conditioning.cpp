#include "model/diffusion_conditioning.h"

#include <numbers>

namespace pleat {
namespace {

constexpr int64_t kTransitions = 2;

/// [value, channel] (Algorithm 22). In place of random numbers that the weights would have to
/// carry, the frequencies are evenly spaced quantiles of the normal distribution, and the phases
/// are multiples of the golden ratio.
Tensor fourier_embedding(const Tensor& values, int64_t channels) {
  const Tensor channel = torch::arange(channels, values.options().dtype(torch::kFloat64));
  const Tensor frequencies = std::numbers::sqrt2 * ((2 * channel + 1) / channels - 1).erfinv();
  const Tensor turns = values.unsqueeze(1) * frequencies + std::numbers::phi * channel;
  return (2 * std::numbers::pi * turns).cos().type_as(values);
}

Tensor run_transitions(const std::vector<GatedTransition>& transitions, Tensor state,
                       const Context& context) {
  for (const GatedTransition& transition : transitions) {
    const auto run = [layer = transition.ptr(), context](const Tensors& in) {
      return Tensors{layer->forward(in[0], context)};
    };
    state = recomputable(context, {state}, run)[0];
  }
  return state;
}

}  // namespace

DiffusionConditionerImpl::DiffusionConditionerImpl(const DiffusionConditioningConfig& config,
                                                   int64_t input_channels, Trunk<int64_t> trunk)
    : noise_channels_(config.noise_channels),
      relative_position_(config.pair_channels),
      pair_(trunk.pair + config.pair_channels, config.pair_channels, Init::kLeCun),
      pair_transitions_(register_list<GatedTransition>(
          *this, "pair_transitions", kTransitions, config.pair_channels, config.transition_factor)),
      single_(trunk.single + input_channels, config.single_channels, Init::kLeCun),
      noise_(config.noise_channels, config.single_channels, Init::kLeCun),
      single_transitions_(register_list<GatedTransition>(*this, "single_transitions", kTransitions,
                                                         config.single_channels,
                                                         config.transition_factor)) {
  register_module("relative_position", relative_position_);
  register_module("pair", pair_);
  register_module("single", single_);
  register_module("noise", noise_);
}

Tensor DiffusionConditionerImpl::pair(const Tensor& trunk_pair, const TokenPlaces& places,
                                      const Context& context) {
  const auto embed = [this, places, context](const Tensors& in) {
    return Tensors{pair_(torch::cat({in[0], relative_position_(places, context)}, -1), context)};
  };
  const Tensor embedded = recomputable(context, {trunk_pair.to(context.dtype)}, embed)[0];
  return run_transitions(pair_transitions_, embedded, context);
}

Tensor DiffusionConditionerImpl::single(const Tensor& trunk_single, const Tensor& single_inputs,
                                        const Context& context) {
  return single_(torch::cat({trunk_single, single_inputs}, -1).to(context.dtype), context);
}

Tensor DiffusionConditionerImpl::at_levels(const Tensor& single, const Tensor& levels,
                                           const Context& context) {
  const Tensor noise = noise_(fourier_embedding(levels.log() / 4, noise_channels_), context);
  return run_transitions(single_transitions_, single + noise.type_as(single).unsqueeze(1), context);
}

}  // namespace pleat
