#include "predict/confidence.h"

namespace pleat {

Tensor expected_plddt(const Tensor& logits) {
  const int64_t bins = logits.size(-1);
  const Tensor centres = (torch::arange(bins, logits.options()) + 0.5) * 100 / bins;
  return logits.softmax(-1).matmul(centres);
}

AlignedError expected_aligned_error(const DistanceLogits& pae) {
  // DeepMind's centres lie half a step above each edge: one bin higher than the loss's classes.
  const Tensor step = pae.edges[1] - pae.edges[0];
  const Tensor centres = torch::cat({pae.edges, pae.edges.slice(0, -1) + step}) + step / 2;
  const double d0 = 1.24 * std::cbrt(std::max<int64_t>(pae.logits.size(0), 19) - 15) - 1.8;
  const Tensor probabilities = pae.logits.softmax(-1);
  return {probabilities.matmul(centres),
          probabilities.matmul(1 / (1 + (centres / d0).square())).mean(-1).max()};
}

Tensor contact_probabilities(const DistanceLogits& distogram, double limit) {
  const Tensor is_near = (distogram.edges <= limit).to(torch::kFloat32);
  return distogram.logits.softmax(-1).slice(-1, 0, -1).matmul(is_near);
}

}  // namespace pleat
