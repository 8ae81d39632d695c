#include "geometry/superposition.h"

namespace pleat {

Rigid superposition(const Tensor& points, const Tensor& targets, const Tensor& weights) {
  const torch::NoGradGuard no_gradients;
  const Tensor shares = (weights / weights.sum(-1, /*keepdim=*/true).clamp_min(1e-8)).unsqueeze(-1);
  const Tensor centre = (points * shares).sum(-2, /*keepdim=*/true);
  const Tensor target_centre = (targets * shares).sum(-2, /*keepdim=*/true);
  const Tensor covariance = (targets - target_centre).mT().matmul((points - centre) * shares);

  // The SVD throws on NaN, where a step that diverged should only have a loss of NaN.
  const auto [left, values, right] = torch::linalg_svd(covariance.nan_to_num(0, 0, 0));
  left.select(-1, 2).mul_(left.matmul(right).det().sign().unsqueeze(-1));
  const Tensor rotation = left.matmul(right);
  return {rotation, (target_centre - centre.matmul(rotation.mT())).squeeze(-2)};
}

}  // namespace pleat
