#include "ops/reference/backend.h"

namespace pleat::ops::reference {

Tensor run(const Clash& op) {
  const Tensor positions = op.positions.flatten(0, 1);
  const Tensor radii = op.radii.flatten();
  const Tensor residue = op.residue_index.unsqueeze(-1).expand_as(op.radii).flatten();
  const Tensor slot =
      torch::arange(op.radii.size(1), residue.options()).expand_as(op.radii).flatten();

  const Tensor separation = residue - residue.unsqueeze(1);
  const auto both = [](const Tensor& first, const Tensor& second) {
    return first.unsqueeze(1) & second;
  };
  const Tensor peptide = (separation == 1) & both(slot == kCarbonSlot, slot == kNitrogenSlot);
  const Tensor disulfide = both(slot == kSulfurSlot, slot == kSulfurSlot);
  const Tensor counted = (separation > 0) & both(radii > 0, radii > 0) & ~peptide & ~disulfide;

  const Tensor distance =
      ((positions.unsqueeze(1) - positions).square().sum(-1) + kClashEpsilon).sqrt();
  return ((radii.unsqueeze(1) + radii - op.tolerance - distance).relu() * counted).sum();
}

}  // namespace pleat::ops::reference
