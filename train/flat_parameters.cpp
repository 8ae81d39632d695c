#include "train/flat_parameters.h"

#include <ranges>

namespace pleat {

Tensor FlatParameters::Slot::in(const Tensor& buffer, int64_t origin) const {
  return buffer.narrow(0, offset - origin, c10::multiply_integers(shape)).view(shape);
}

FlatParameters::FlatParameters(const std::vector<std::pair<std::string, Tensor>>& parameters) {
  constexpr int64_t kAlignment = 64;  // Elements, so that every kernel finds its weights aligned.
  int64_t size = 0;
  for (const auto& [name, parameter] : parameters) {
    const int64_t end = size + (parameter.numel() + kAlignment - 1) / kAlignment * kAlignment;
    slots.push_back({name, std::exchange(size, end), end, parameter.sizes().vec()});
  }
  weights = torch::zeros({size}, parameters.front().second.device());
  gradients = torch::zeros_like(weights);
  for (const auto& [slot, parameter] : std::views::zip(slots, std::views::values(parameters))) {
    parameter.set_data(slot.in(weights).copy_(parameter.detach()));
    parameter.mutable_grad() = slot.in(gradients);
  }
  average = weights.clone();
}

}  // namespace pleat
