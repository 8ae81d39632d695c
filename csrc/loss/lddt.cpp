#include "loss/lddt.h"

#include "metrics/lddt.h"

namespace pleat::loss {
namespace {

/// [..., point, point]
struct Pairs {
  Tensor preserved;  ///< The mean over the thresholds of `passes(threshold - error)`
  Tensor scored;
};

Pairs compare_distances(const Tensor& points, const Atoms& truth, const auto& passes) {
  const auto distances = [](const Tensor& of) { return (squared_distances(of) + 1e-10).sqrt(); };
  const Tensor true_distances = distances(truth.positions);
  const Tensor error = (distances(points) - true_distances).abs();
  const Tensor scored = truth.mask.outer(truth.mask) * (true_distances < metrics::kLddtRadius);
  scored.diagonal().zero_();
  Tensor preserved = torch::zeros_like(error);
  for (const float threshold : metrics::kLddtThresholds) {
    preserved += passes(threshold - error);
  }
  return {preserved / std::ssize(metrics::kLddtThresholds), scored};
}

}  // namespace

Tensor lddt_by_point(const Tensor& points, const Atoms& truth) {
  const auto [preserved, scored] =
      compare_distances(points, truth, [](const Tensor& margin) { return margin > 0; });
  return ((preserved * scored).sum(-1) + 1e-10) / (scored.sum(-1) + 1e-10);
}

Tensor smooth_lddt(const Tensor& points, const Atoms& truth) {
  const auto [preserved, scored] =
      compare_distances(points, truth, [](const Tensor& margin) { return margin.sigmoid(); });
  return masked_mean(1 - preserved, scored);
}

}  // namespace pleat::loss
