#include "predict/confidence.h"

#include "metrics/lddt.h"
#include "predict/distance_potential.h"

namespace pleat {

Tensor expected_plddt(const Tensor& logits) {
  const int64_t bins = logits.size(-1);
  const Tensor centres = (torch::arange(bins, logits.options()) + 0.5) * 100 / bins;
  return logits.softmax(-1).matmul(centres);
}

AlignedError expected_aligned_error(const DistanceLogits& pae, const Tensor& chain,
                                    const Tensor& has_frame) {
  // DeepMind's centres lie half a step above each edge: one bin higher than the loss's classes.
  const Tensor step = pae.edges[1] - pae.edges[0];
  const Tensor centres = torch::cat({pae.edges, pae.edges.slice(0, -1) + step}) + step / 2;
  const double d0 = 1.24 * std::cbrt(std::max<int64_t>(pae.logits.size(0), 19) - 15) - 1.8;
  const Tensor probabilities = pae.logits.softmax(-1);
  const Tensor terms = probabilities.matmul(1 / (1 + (centres / d0).square()));
  if (has_frame.defined()) {
    terms.mul_(has_frame.unsqueeze(1));
  }
  const Tensor across = chain.unsqueeze(1) != chain;
  return {.pae = probabilities.matmul(centres),
          .ptm = terms.mean(-1).max(),
          .iptm = ((terms * across).sum(-1) / across.sum(-1).clamp_min(1)).max(),
          .largest = centres[-1].item<double>()};
}

Tensor contact_probabilities(const DistanceLogits& distogram, double limit) {
  const Tensor is_near = (distogram.edges <= limit).to(torch::kFloat32);
  return distogram.logits.softmax(-1).slice(-1, 0, -1).matmul(is_near);
}

Tensor distogram_lddt(const DistanceLogits& distogram, const Atoms& beta_carbons) {
  const Tensor centres = bin_centres(distogram.edges);
  const Tensor pairs = beta_carbons.mask.outer(beta_carbons.mask).fill_diagonal_(0);
  const Tensor weights = distogram.logits.softmax(-1).slice(-1, 0, -1) *
                         (centres < metrics::kLddtRadius) * pairs.unsqueeze(-1);
  const Tensor errors =
      (squared_distances(beta_carbons.positions).sqrt().unsqueeze(-1) - centres).abs();
  Tensor kept = torch::zeros_like(beta_carbons.mask);
  for (const float threshold : metrics::kLddtThresholds) {
    kept += (weights * (errors < threshold)).sum({1, 2});
  }
  return 100. / metrics::kLddtThresholds.size() * kept / weights.sum({1, 2}).clamp_min(1e-30);
}

}  // namespace pleat
