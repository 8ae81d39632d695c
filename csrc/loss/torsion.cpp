#include "loss/torsion.h"

namespace pleat::loss {

Tensor chi(const Tensor& torsions, const Torsions& truth) {
  const auto error = [&](const Tensor& target) { return (torsions - target).square().sum(-1); };
  const Tensor nearer = torch::minimum(error(truth.angles), error(truth.alternate));
  return masked_mean(nearer.slice(-1, kFirstChi), truth.mask.slice(-1, kFirstChi));
}

Tensor angle_norm(const Tensor& raw_torsions, const Tensor& mask) {
  const Tensor norm = (raw_torsions.square().sum(-1) + 1e-6).sqrt();
  return masked_mean((norm - 1).abs(), mask.unsqueeze(-1));
}

}  // namespace pleat::loss
