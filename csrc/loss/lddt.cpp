#include "loss/lddt.h"

#include "metrics/lddt.h"
#include "ops/smooth_lddt.h"

namespace pleat::loss {

Tensor lddt_by_point(const Tensor& points, const Atoms& truth) {
  const auto distances = [](const Tensor& of) {
    return (squared_distances(of) + ops::kLddtEpsilon).sqrt();
  };
  const Tensor true_distances = distances(truth.positions);
  const Tensor error = (distances(points) - true_distances).abs();
  const Tensor scored = truth.mask.outer(truth.mask) * (true_distances < metrics::kLddtRadius);
  scored.diagonal().zero_();
  Tensor preserved = torch::zeros_like(error);
  for (const float threshold : metrics::kLddtThresholds) {
    preserved += error < threshold;
  }
  preserved /= std::ssize(metrics::kLddtThresholds);
  return ((preserved * scored).sum(-1) + 1e-10) / (scored.sum(-1) + 1e-10);
}

Tensor smooth_lddt(const Tensor& points, const Atoms& truth, Kernels kernels,
                   const Tensor& is_nucleotide) {
  constexpr double kNucleotideRadius = 30;  // Å
  Tensor radii = truth.mask * metrics::kLddtRadius;
  if (is_nucleotide.defined()) {
    radii = torch::where(is_nucleotide != 0, truth.mask * kNucleotideRadius, radii);
  }
  return ops::run(ops::SmoothLddt{points, truth.positions, radii, metrics::kLddtThresholds},
                  kernels);
}

}  // namespace pleat::loss
