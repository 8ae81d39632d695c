#include "loss/lddt.h"

#include "metrics/lddt.h"
#include "ops/smooth_lddt.h"

namespace pleat::loss {
namespace {

/// Å: how far from each point a partner may be; 0 where `mask` is.
Tensor radii_of(const Tensor& mask, const Tensor& is_nucleotide) {
  constexpr double kNucleotideRadius = 30;
  const Tensor radii = mask * metrics::kLddtRadius;
  return is_nucleotide.defined() ? torch::where(is_nucleotide != 0, mask * kNucleotideRadius, radii)
                                 : radii;
}

/// The mean over the last dimension's `scored` pairs, and over the thresholds, of whether the error
/// of a distance is below one.
Tensor preserved_share(const Tensor& error, const Tensor& scored) {
  Tensor preserved = torch::zeros_like(error);
  for (const float threshold : metrics::kLddtThresholds) {
    preserved += error < threshold;
  }
  preserved /= std::ssize(metrics::kLddtThresholds);
  return ((preserved * scored).sum(-1) + 1e-10) / (scored.sum(-1) + 1e-10);
}

}  // namespace

Tensor lddt_by_point(const Tensor& points, const Atoms& truth) {
  const auto distances = [](const Tensor& of) {
    return (squared_distances(of) + ops::kLddtEpsilon).sqrt();
  };
  const Tensor true_distances = distances(truth.positions);
  const Tensor scored = truth.mask.outer(truth.mask) * (true_distances < metrics::kLddtRadius);
  scored.diagonal().zero_();
  return preserved_share((distances(points) - true_distances).abs(), scored);
}

PartnerLddt lddt_against(const Tensor& points, const Atoms& truth, const Tensor& partners,
                         const Tensor& is_nucleotide) {
  const auto distances = [&](const Tensor& of) {
    return torch::cdist(of, of.index_select(0, partners));
  };
  const Tensor true_distances = distances(truth.positions);
  const Tensor radii = radii_of(truth.mask.index_select(0, partners), is_nucleotide);
  const Tensor is_other =
      torch::arange(points.size(0), partners.options()).unsqueeze(1) != partners;
  const Tensor scored = truth.mask.unsqueeze(1) * is_other * (true_distances < radii);
  return {preserved_share((distances(points) - true_distances).abs(), scored),
          scored.sum(1).clamp_max(1)};
}

Tensor smooth_lddt(const Tensor& points, const Atoms& truth, Kernels kernels,
                   const Tensor& is_nucleotide) {
  const Tensor radii = radii_of(truth.mask, is_nucleotide);
  return ops::run(ops::SmoothLddt{points, truth.positions, radii, metrics::kLddtThresholds},
                  kernels);
}

}  // namespace pleat::loss
