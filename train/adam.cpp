#include "train/adam.h"

#include <ranges>

namespace pleat {
namespace {

using Slot = FlatParameters::Slot;

constexpr int64_t kStepsBetweenRefreshes = 20;

/// `slots`, cut wherever one does not follow the last in memory.
std::vector<std::span<const Slot>> runs_of(std::span<const Slot> slots) {
  std::vector<std::span<const Slot>> runs;
  for (size_t first = 0, next = 1; next <= slots.size(); ++next) {
    if (next == slots.size() || slots[next].offset != slots[next - 1].end) {
      runs.push_back(slots.subspan(first, next - first));
      first = next;
    }
  }
  return runs;
}

Tensor part_of(const Tensor& buffer, std::span<const Slot> run) {
  return buffer.slice(0, run.front().offset, run.back().end);
}

}  // namespace

Adam::Adam(const FlatParameters& flat, const std::vector<Slot>& slots,
           const OptimizerConfig& config, double rate_factor)
    : config_(config), rate_factor_(rate_factor) {
  for (const auto run : runs_of(slots)) {
    own_gradients_.push_back(part_of(flat.gradients, run));
  }
  std::vector<Slot> plain;
  std::map<std::vector<int64_t>, std::vector<Slot>> rotated;  // By shape.
  for (const Slot& slot : slots) {
    const bool is_matrix = slot.shape.size() == 2;
    if (is_matrix) {
      matrices_.push_back(slot.in(flat.weights));
    }
    (is_matrix && config.optimizer == "soap" ? rotated[slot.shape] : plain).push_back(slot);
  }
  for (const auto run : runs_of(plain)) {
    add_run(flat, run);
  }
  for (const auto& [shape, matrices] : rotated) {
    add_eigenbasis(flat, matrices);
  }
}

void Adam::add_run(const FlatParameters& flat, std::span<const Slot> run) {
  weights_.push_back(part_of(flat.weights, run));
  gradients_.push_back(part_of(flat.gradients, run));
  first_moments_.push_back(torch::zeros_like(weights_.back()));
  second_moments_.push_back(torch::zeros_like(weights_.back()));
  for (const Slot& slot : run) {
    state_["first_moments/" + slot.name] = slot.in(first_moments_.back(), run.front().offset);
    state_["second_moments/" + slot.name] = slot.in(second_moments_.back(), run.front().offset);
  }
}

void Adam::add_eigenbasis(const FlatParameters& flat, std::span<const Slot> matrices) {
  Tensors weights;
  Tensors gradients;
  for (const Slot& slot : matrices) {
    weights.push_back(slot.in(flat.weights));
    gradients.push_back(slot.in(flat.gradients));
  }
  const Eigenbasis& basis = bases_.emplace_back(weights, gradients, config_.beta2);
  weights_.push_back(basis.change);
  gradients_.push_back(basis.gradient);
  first_moments_.push_back(basis.first_moment);
  second_moments_.push_back(basis.second_moment);
  for (const auto& [index, slot] : std::views::enumerate(matrices)) {
    basis.add_state(state_, slot.name, index);
  }
}

Tensor Adam::squared_norm() const {
  Tensors squares;
  for (const Tensor& run : own_gradients_) {
    squares.push_back(run.dot(run));
  }
  return torch::stack(squares).sum();
}

void Adam::step(int64_t step, const Scalars& scalars) {
  const double rate = rate_factor_ * config_.rate_at(step);
  if (config_.weight_decay > 0 && !matrices_.empty()) {
    at::_foreach_mul_(matrices_, 1 - rate * config_.weight_decay * (1 - scalars.skip));
  }
  for (Eigenbasis& basis : bases_) {
    basis.rotate_gradients(scalars.divisor);
  }
  at::_fused_adam_(weights_, gradients_, first_moments_, second_moments_, {},
                   Tensors(weights_.size(), scalars.updates), rate, config_.beta1, config_.beta2,
                   /*weight_decay=*/0, config_.epsilon, /*amsgrad=*/false, /*maximize=*/false,
                   scalars.divisor, scalars.skip);
  for (Eigenbasis& basis : bases_) {
    basis.apply_change();
    if (step % kStepsBetweenRefreshes == 0) {
      basis.refresh();
    }
  }
}

}  // namespace pleat
