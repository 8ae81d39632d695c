#include "loss/violation.h"

#include "bio/stereochemistry.h"
#include "geometry/residue_tables.h"
#include "ops/clash.h"

namespace pleat::loss {
namespace {

Tensor length(const Tensor& vectors) { return (vectors.square().sum(-1) + 1e-6).sqrt(); }

/// By how much `value` strays beyond the tolerance.
Tensor penalty(const Tensor& value, const bio::Spread& ideal) {
  const Tensor error = ((value - ideal.mean).square() + 1e-6).sqrt();
  return (error - bio::kToleratedDeviations * ideal.deviation).relu();
}

/// For each residue but the first, whether it comes next after the one before, in the same chain.
Tensor follows_previous(const Residues& residues) {
  return (residues.index.diff() == 1) & (residues.chain.diff() == 0);
}

/// Numbers that rise along all the chains, and by one only across a peptide bond.
Tensor number_through(const Residues& residues) {
  return torch::constant_pad_nd((~follows_previous(residues)).to(torch::kInt64) + 1, {1, 0})
      .cumsum(0);
}

void add_peptide_bonds(Violations& result, const Atoms& atom14, const Residues& residues) {
  const auto before = [](const Tensor& by_residue) { return by_residue.slice(0, 0, -1); };
  const auto after = [](const Tensor& by_residue) { return by_residue.slice(0, 1); };
  const std::vector<Tensor> atoms = atom14.positions.slice(1, 0, bio::kC + 1).unbind(1);
  // A predicted residue has its whole backbone or no atom at all.
  const Tensor exists = atom14.mask.select(1, bio::kCA);
  const Tensor bonded = before(exists) * after(exists) * follows_previous(residues);

  const Tensor c_to_n = after(atoms[bio::kN]) - before(atoms[bio::kC]);
  const Tensor bond = length(c_to_n);
  const auto cosine = [&](const Tensor& other) {
    return (c_to_n * other).sum(-1) / (bond * length(other));
  };
  const bio::PeptideBond& ideal = bio::peptide_bond();
  result.bond_c_n = masked_mean(
      torch::where(after(residues.type) == bio::kProline,
                   penalty(bond, ideal.length_before_proline), penalty(bond, ideal.length)),
      bonded);
  result.angle_ca_c_n = masked_mean(
      penalty(cosine(before(atoms[bio::kCA] - atoms[bio::kC])), ideal.cos_ca_c_n), bonded);
  result.angle_c_n_ca = masked_mean(
      penalty(cosine(after(atoms[bio::kN] - atoms[bio::kCA])), ideal.cos_c_n_ca), bonded);
}

/// The sum over ordered pairs of atoms of one residue.
Tensor out_of_bounds(const Atoms& atom14, const Tensor& types) {
  const ResidueTables& tables = residue_tables(types.device());
  const Tensor planes = atom14.positions.permute({2, 0, 1}).contiguous();
  const Tensor distance =
      ((planes.unsqueeze(-1) - planes.unsqueeze(-2)).square().sum(0) + 1e-10).sqrt();
  const Tensor allowed = distance.detach().clamp(for_types(tables.atom14_lower_bound, types),
                                                 for_types(tables.atom14_upper_bound, types));
  const Tensor pairs = atom14.mask.unsqueeze(-1) * atom14.mask.unsqueeze(-2);
  pairs.diagonal(0, -2, -1).zero_();
  return ((distance - allowed).abs() * pairs).sum();
}

}  // namespace

Violations violations(const Atoms& atom14, const Residues& residues, Kernels kernels) {
  Violations result;
  add_peptide_bonds(result, atom14, residues);

  // DeepMind's code charges each violation to both of its atoms.
  const Tensor per_atom = 2 / atom14.mask.sum().clamp_min(1);
  const Tensor radii = for_types(residue_tables(atom14.mask.device()).atom14_radius, residues.type);
  const ops::Clash clash{atom14.positions, radii * atom14.mask, number_through(residues),
                         bio::kToleratedOverlap};
  result.clash_between = per_atom * ops::run(clash, kernels);
  result.within_residue = per_atom * out_of_bounds(atom14, residues.type);
  return result;
}

}  // namespace pleat::loss
