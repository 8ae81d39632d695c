// Overlaps between atoms. Each atom meets all the others, so every pair is counted twice but no two
// threads write to one gradient. The forward pass finds that gradient too.

#include <limits>

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/simd/distances.h"
#include "ops/cpu/tiles.h"

namespace pleat::ops::cpu {
namespace {

Bonded bonded_to(int64_t slot, float residue) {
  constexpr float kAny = std::numeric_limits<float>::infinity();
  switch (slot) {
    case kCarbonSlot:
      return {kNitrogenSlot, residue + 1, residue + 1};
    case kNitrogenSlot:
      return {kCarbonSlot, residue - 1, residue - 1};
    case kSulfurSlot:
      return {kSulfurSlot, -kAny, kAny};
    default:
      return {};
  }
}

Fields fields(Clash& op) { return Fields(op.positions, op.radii, op.residue_index); }

Tensor forward(const Clash& op, Saved& saved) {
  const int64_t slot_count = op.radii.size(1);
  const auto for_each_atom = [&](const Tensor& values) {
    return dense_floats(values.expand_as(op.radii));
  };
  const Tensor coordinates = op.positions.flatten(0, 1).t().contiguous();
  const Tensor radii = for_each_atom(op.radii);
  const Tensor residues = for_each_atom(op.residue_index.unsqueeze(1));
  const Tensor slots = for_each_atom(torch::arange(slot_count));
  const Atoms atoms{.positions = matrix(coordinates),
                    .radii = radii.data_ptr<float>(),
                    .residues = residues.data_ptr<float>(),
                    .slots = slots.data_ptr<float>(),
                    .tolerance = static_cast<float>(op.tolerance),
                    .epsilon = static_cast<float>(kClashEpsilon)};

  const Tensor overlaps = torch::zeros_like(radii);
  const Tensor gradient = allocate(op.positions.sizes()).zero_();
  const Matrix slopes = flat_rows(gradient);
  float* sums = overlaps.data_ptr<float>();
  parallel_indices(slopes.rows, [&](int64_t atom) {
    if (atoms.radii[atom] > 0) {
      const Bonded bonded = bonded_to(atom % slot_count, atoms.residues[atom]);
      sums[atom] = overlap(slopes.row(atom), atom, bonded, atoms);
    }
  });
  saved.keep({gradient});
  return overlaps.sum() / 2;
}

Clash backward(const Clash& /*op*/, Saved& saved, const Tensor& upstream) {
  return {.positions = saved[0] * upstream};
}

}  // namespace

Tensor run(const Clash& op) { return run_kernel(op, fields, forward, backward); }

}  // namespace pleat::ops::cpu
