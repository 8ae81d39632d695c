#include "loss/diffusion.h"

#include "geometry/superposition.h"
#include "loss/lddt.h"

namespace pleat::loss {

Tensor DiffusionTruth::weights() const {
  constexpr double kNucleotideExtra = 5;
  constexpr double kLigandExtra = 10;
  return (1 + kNucleotideExtra * is_nucleotide + kLigandExtra * is_ligand) * atoms.mask;
}

Tensor aligned_squared_error(const Tensor& denoised, const DiffusionTruth& truth) {
  const auto& [positions, mask] = truth.atoms;
  const Tensor weights = truth.weights();
  const Tensor aligned = superposition(positions, denoised, weights).to_global(positions);
  return ((denoised - aligned).square() * weights.unsqueeze(1)).sum({1, 2}) /
         (3 * mask.sum().clamp_min(1));
}

Tensor bond_squared_error(const Tensor& denoised, const DiffusionTruth& truth) {
  const Tensor first = truth.bonds.select(1, 0);
  const Tensor second = truth.bonds.select(1, 1);
  const auto lengths = [&](const Tensor& positions) {
    return (positions.index_select(-2, first) - positions.index_select(-2, second)).norm(2, -1);
  };
  const auto& [positions, mask] = truth.atoms;
  const Tensor counted =
      mask.index_select(0, first) * mask.index_select(0, second) * (first != second);
  return ((lengths(denoised) - lengths(positions)).square() * counted).sum(1) /
         counted.sum().clamp_min(1);
}

Tensor noise_level_weight(const Tensor& levels, double data_deviation) {
  return levels.pow(-2) + 1 / (data_deviation * data_deviation);
}

DiffusionLosses diffusion(const Tensor& denoised, const Tensor& levels, double data_deviation,
                          const DiffusionTruth& truth, Kernels kernels) {
  const Tensor weight = noise_level_weight(levels, data_deviation);
  return {.mse = (weight * aligned_squared_error(denoised, truth)).mean(),
          .bond = (weight * bond_squared_error(denoised, truth)).mean(),
          .smooth_lddt = smooth_lddt(denoised, truth.atoms, kernels, truth.is_nucleotide).mean()};
}

}  // namespace pleat::loss
