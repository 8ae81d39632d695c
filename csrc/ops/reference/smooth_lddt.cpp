#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const SmoothLddt& op) {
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

}  // namespace pleat::ops::reference
