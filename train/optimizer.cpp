#include "train/optimizer.h"

#include "base/error.h"
#include "train/selection.h"
#include "weights/weights.h"

namespace pleat {
namespace {

/// An adapter's tensors are called <matrix>/up and <matrix>/down.
std::string owner_of(const std::string& slot) { return slot.substr(0, slot.find('/')); }

std::map<std::string, Adapter> make_adapters(const torch::nn::Module& module,
                                             const LoraConfig& config, Seed seed) {
  const auto parameters = module.named_parameters();
  const auto chosen = select_parameters(module, config.parameters, "train.lora.parameters");
  std::map<std::string, Adapter> adapters;
  for (const std::string& name : chosen) {
    if (parameters[name].dim() == 2) {
      adapters.try_emplace(name, parameters[name], config, seed.at(name));
    }
  }
  if (adapters.empty() && !chosen.empty()) {
    fail("train.lora.parameters: '{}' holds no matrix", config.parameters);
  }
  return adapters;
}

/// Freezes what `freeze` chooses, and returns all that still gets a gradient.
std::vector<std::pair<std::string, Tensor>> leave_free(
    const torch::nn::Module& module, std::string_view freeze,
    const std::map<std::string, Adapter>& adapters) {
  const std::set<std::string> frozen = select_parameters(module, freeze, "train.freeze");
  std::vector<std::pair<std::string, Tensor>> free;
  for (const auto& [name, parameter] : module.named_parameters().pairs()) {
    if (frozen.contains(name) && !adapters.contains(name)) {
      parameter.requires_grad_(false);
    } else if (parameter.requires_grad()) {
      free.emplace_back(name, parameter);
    }
  }
  if (free.empty()) {
    fail("train.freeze leaves no parameter to learn");
  }
  for (const auto& [name, adapter] : adapters) {
    free.emplace_back(name + "/up", adapter.up);
    free.emplace_back(name + "/down", adapter.down);
  }
  return free;
}

}  // namespace

Optimizer::Optimizer(torch::nn::Module& module, const OptimizerConfig& config, Seed seed)
    : module_(module),
      config_(config),
      adapters_(make_adapters(module, config.lora, seed)),
      flat_(leave_free(module, config.freeze, adapters_)),
      updates_(flat_.weights.new_zeros({})) {
  make_groups();
}

void Optimizer::make_groups() {
  std::map<std::string, std::string> group_of;
  for (const auto& [group, settings] : config_.groups) {
    const std::string key = fmt::format("train.groups.{}.parameters", group);
    const std::set<std::string> members = select_parameters(module_, settings.parameters, key);
    if (members.empty()) {
      fail("{} chooses no parameter", key);
    }
    for (const std::string& name : members) {
      if (const auto [other, is_new] = group_of.try_emplace(name, group); !is_new) {
        fail("{}: {} is also in the group '{}'; leave it out with !", key, name, other->second);
      }
    }
  }
  std::map<double, std::vector<FlatParameters::Slot>> by_factor;
  for (const FlatParameters::Slot& slot : flat_.slots) {
    if (!adapters_.contains(slot.name)) {
      const auto group = group_of.find(owner_of(slot.name));
      by_factor[group == group_of.end() ? 1 : config_.groups[group->second].rate_factor].push_back(
          slot);
      learned_ += c10::multiply_integers(slot.shape);
    }
  }
  for (const auto& [factor, slots] : by_factor) {
    groups_.emplace_back(flat_, slots, config_, factor);
  }
}

Tensor Optimizer::step(int64_t step, int64_t samples) {
  for (const auto& [name, adapter] : adapters_) {
    adapter.pull_gradient();
  }
  Tensor square = torch::zeros_like(updates_);
  for (const Adam& group : groups_) {
    square += group.squared_norm();
  }
  const Tensor norm = square.sqrt() / samples;
  const Tensor divisor = (norm / config_.clip_norm).clamp_min(1) * samples;
  const Tensor skip = norm.isfinite().logical_not().to(torch::kFloat32);
  updates_ += 1 - skip;
  for (Adam& group : groups_) {
    group.step(step, {divisor, skip, updates_});
  }
  for (const auto& [name, adapter] : adapters_) {
    adapter.merge();
  }
  flat_.average.lerp_(flat_.weights, 1 - config_.average_decay_at(step));
  flat_.gradients.zero_();
  return norm;
}

void Optimizer::share_average(torch::nn::Module& twin) const {
  const NamedTensors tensors = state();
  for (const auto& [name, parameter] : twin.named_parameters().pairs()) {
    parameter.set_data(tensors.at(name));
  }
}

NamedTensors Optimizer::state() const {
  const std::string prefix(kTrainerPrefix);
  NamedTensors tensors{{prefix + "updates", updates_}};
  for (const auto& [name, parameter] : parameters_of(module_)) {  // Frozen ones are their average.
    tensors[name] = tensors[fmt::format("{}weights/{}", prefix, name)] = parameter;
  }
  for (const FlatParameters::Slot& slot : flat_.slots) {
    if (tensors.contains(slot.name)) {
      tensors[slot.name] = slot.in(flat_.average);
    }
  }
  for (const auto& [name, adapter] : adapters_) {
    tensors[fmt::format("{}lora/{}/base", prefix, name)] = adapter.base;
    tensors[fmt::format("{}lora/{}/up", prefix, name)] = adapter.up;
    tensors[fmt::format("{}lora/{}/down", prefix, name)] = adapter.down;
  }
  for (const Adam& group : groups_) {
    for (const auto& [name, tensor] : group.state()) {
      tensors[prefix + name] = tensor;
    }
  }
  return tensors;
}

}  // namespace pleat
