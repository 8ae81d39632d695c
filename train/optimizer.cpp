#include "train/optimizer.h"

#include "weights/weights.h"

namespace pleat {

double OptimizerConfig::rate_at(int64_t step) const {
  const auto share = [](int64_t done, int64_t whole) {
    return done >= whole ? 1
                         : std::max(0.0, static_cast<double>(done) / static_cast<double>(whole));
  };
  return learning_rate * share(step, warmup_steps) *
         std::lerp(1.0, final_rate_factor, share(step - decay_start, decay_steps));
}

double OptimizerConfig::average_decay_at(int64_t step) const {
  return std::min(average_decay, static_cast<double>(step) / static_cast<double>(step + 9));
}

Tensor Optimizer::Slot::in(const Tensor& buffer) const {
  return buffer.narrow(0, offset, c10::multiply_integers(shape)).view(shape);
}

Optimizer::Optimizer(torch::nn::Module& module, const OptimizerConfig& config) : config_(config) {
  constexpr int64_t kAlignment = 64;  // Elements, so that every kernel finds its weights aligned.
  auto parameters = module.named_parameters();
  int64_t size = 0;
  for (const auto& parameter : parameters) {
    slots_.push_back({parameter.key(), size, parameter->sizes().vec()});
    size += (parameter->numel() + kAlignment - 1) / kAlignment * kAlignment;
  }
  const torch::Device device = parameters.front()->device();
  for (Tensor* buffer : {&weights_, &gradients_, &first_moments_, &second_moments_}) {
    *buffer = torch::zeros({size}, device);
  }
  for (const Slot& slot : slots_) {
    Tensor& parameter = parameters[slot.name];
    parameter.set_data(slot.in(weights_).copy_(parameter.detach()));
    parameter.mutable_grad() = slot.in(gradients_);
  }
  average_ = weights_.clone();
  updates_ = torch::zeros({}, device);
}

Tensor Optimizer::step(int64_t step, int64_t samples) {
  const Tensor norm = gradients_.dot(gradients_).sqrt() / samples;
  const Tensor divisor = (norm / config_.clip_norm).clamp_min(1) * samples;
  const Tensor skip = norm.isfinite().logical_not().to(torch::kFloat32);
  updates_ += 1 - skip;
  at::_fused_adam_({weights_}, {gradients_}, {first_moments_}, {second_moments_}, {}, {updates_},
                   config_.rate_at(step), config_.beta1, config_.beta2, /*weight_decay=*/0,
                   config_.epsilon, /*amsgrad=*/false, /*maximize=*/false, divisor, skip);
  average_.lerp_(weights_, 1 - config_.average_decay_at(step));
  gradients_.zero_();
  return norm;
}

void Optimizer::share_average(torch::nn::Module& twin) const {
  auto parameters = twin.named_parameters();
  for (const Slot& slot : slots_) {
    parameters[slot.name].set_data(slot.in(average_));
  }
}

NamedTensors Optimizer::state() const {
  const std::string prefix(kTrainerPrefix);
  NamedTensors tensors{{prefix + "updates", updates_}};
  for (const Slot& slot : slots_) {
    tensors[slot.name] = slot.in(average_);
    tensors[prefix + "weights/" + slot.name] = slot.in(weights_);
    tensors[prefix + "first_moments/" + slot.name] = slot.in(first_moments_);
    tensors[prefix + "second_moments/" + slot.name] = slot.in(second_moments_);
  }
  return tensors;
}

}  // namespace pleat
