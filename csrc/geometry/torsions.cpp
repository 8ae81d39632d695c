#include "geometry/torsions.h"

#include "bio/residues.h"
#include "geometry/residue_tables.h"

namespace pleat {
namespace {

/// The four atoms of each torsion, from per-atom values whose residue dimension is `dim`.
Tensor torsion_quartets(const Tensor& atom37, const Tensor& chi_atoms, int64_t dim) {
  const Tensor previous =
      torch::cat({torch::zeros_like(atom37.narrow(dim, 0, 1)), atom37.slice(dim, 0, -1)}, dim);
  const auto run = [&](const Tensor& residues, int64_t first, int64_t last) {
    return residues.slice(dim + 1, first, last + 1);
  };
  using enum bio::BackboneAtom;
  return torch::cat({run(previous, kCA, kC), run(atom37, kN, kCA),  // Pre-omega
                     run(previous, kC, kC), run(atom37, kN, kC),    // Phi
                     run(atom37, kN, kC), run(atom37, kO, kO),      // Psi
                     chi_atoms},
                    dim + 1)
      .unflatten(dim + 1, {bio::kTorsions, 4});
}

}  // namespace

Torsions measure_torsions(const Tensor& types, const Atoms& atom37) {
  const ResidueTables& tables = residue_tables(types.device());
  const int64_t dim = types.dim() - 1;
  const Atoms chi = atom37.gather(for_types(tables.chi_atoms, types).flatten(-2));
  const std::vector<Tensor> atoms =
      torsion_quartets(atom37.positions, chi.positions, dim).unbind(-2);

  // Seen along the middle bond with the first atom on the y axis, the last is at (cos, sin).
  const Rigid frame = Rigid::from_vectors(atoms[2], atoms[2] - atoms[1], atoms[0] - atoms[2]);
  Tensor angles = frame.to_local(atoms[3].unsqueeze(-2)).squeeze(-2).narrow(-1, 1, 2).flip(-1);
  angles /= (angles.square().sum(-1, true) + 1e-8).sqrt();
  angles.select(-2, kPsi).neg_();  // Measured to the oxygen, which is opposite the next nitrogen.

  Tensor mask = torsion_quartets(atom37.mask, chi.mask, dim).amin(-1);
  mask.slice(-1, kFirstChi).mul_(for_types(tables.chi_mask, types));
  return {angles, angles * for_types(tables.torsion_symmetry, types).unsqueeze(-1), mask};
}

}  // namespace pleat
