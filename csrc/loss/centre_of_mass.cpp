#include "loss/centre_of_mass.h"

namespace pleat::loss {

Tensor centre_of_mass(const Tensor& alpha_carbons, const Atoms& truth, const Tensor& chain) {
  constexpr double kTolerance = 4;  // Å
  constexpr double kUnit = 20;      // Å
  const Tensor members =            // [chain, residue]
      one_hot(chain, chain.max().item<int64_t>() + 1, truth.mask.scalar_type()).t() * truth.mask;
  const Tensor sizes = members.sum(1, true);
  const auto distances = [&](const Tensor& points) {
    return (squared_distances(members.matmul(points) / sizes.clamp_min(1)) + 1e-10).sqrt();
  };
  const Tensor shortfall =
      (distances(truth.positions) - distances(alpha_carbons) - kTolerance).relu();
  const Tensor exists = sizes.clamp_max(1);
  return masked_mean((shortfall / kUnit).square(), exists * exists.t());
}

}  // namespace pleat::loss
