#include "ops/reference/backend.h"
#include "runtime/recompute.h"

namespace pleat::ops::reference {
namespace {

Tensor lost_share(const SmoothLddt& op) {
  const auto distances = [](const Tensor& points) {
    return ((points.unsqueeze(-2) - points.unsqueeze(-3)).square().sum(-1) + kLddtEpsilon).sqrt();
  };
  const Tensor true_distances = distances(op.true_points);
  const Tensor scored = (true_distances < op.radii.unsqueeze(1)) & (op.radii > 0);
  scored.diagonal().zero_();

  const Tensor error = (distances(op.points) - true_distances).abs();
  Tensor lost = torch::zeros_like(error);
  for (const float threshold : op.thresholds) {
    lost += (error - threshold).sigmoid();
  }
  return (lost * scored).sum({1, 2}) / (scored.sum().clamp_min(1) * std::ssize(op.thresholds));
}

}  // namespace

Tensor run_in_parts(const SmoothLddt& op, int64_t most_pairs) {
  const int64_t size = part_size(most_pairs, op.points.size(1) * op.points.size(1));
  if (op.points.size(0) <= size) {
    return lost_share(op);
  }
  const auto run_part = [op](const Tensors& in) {
    return Tensors{lost_share({in[0], op.true_points, op.radii, op.thresholds})};
  };
  int64_t no_bytes = 0;
  Tensors parts = op.points.split(size);
  for (Tensor& part : parts) {
    part = recomputable({.activation_budget = &no_bytes}, {part}, run_part)[0];
  }
  return torch::cat(parts);
}

}  // namespace pleat::ops::reference
