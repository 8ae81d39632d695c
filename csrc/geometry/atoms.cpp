#include "geometry/atoms.h"

#include "bio/residues.h"
#include "geometry/residue_tables.h"

namespace pleat {

Atoms Atoms::gather(const Tensor& slots) const {
  std::vector<int64_t> shape = slots.sizes().vec();
  shape.push_back(3);
  return {positions.gather(-2, slots.unsqueeze(-1).expand(shape)), mask.gather(-1, slots)};
}

Atoms Atoms::where(const Tensor& keep) const {
  return {positions * keep.unsqueeze(-1), mask * keep};
}

Atoms to_atom14(const Tensor& types, const Atoms& atom37) {
  const ResidueTables& tables = residue_tables(types.device());
  return atom37.gather(for_types(tables.atom14_to_atom37, types))
      .where(for_types(tables.atom14_mask, types));
}

Atoms to_atom37(const Tensor& types, const Atoms& atom14) {
  const ResidueTables& tables = residue_tables(types.device());
  return atom14.gather(for_types(tables.atom37_to_atom14, types))
      .where(for_types(tables.atom37_mask, types));
}

Atoms beta_carbons(const Tensor& types, const Atoms& atom37) {
  const Tensor slot =
      torch::full_like(types, bio::kCB).masked_fill(types == bio::kGlycine, bio::kCA);
  const Atoms beta = atom37.gather(slot.unsqueeze(-1));
  return {beta.positions.squeeze(-2), beta.mask.squeeze(-1)};
}

MaskedFrames measure_groups(const Tensor& types, const Atoms& atom37) {
  const ResidueTables& tables = residue_tables(types.device());
  const Atoms corners = atom37.gather(for_types(tables.group_atoms, types).flatten(-2));
  const std::vector<Tensor> points = corners.positions.unflatten(-2, {-1, 3}).unbind(-2);

  // A group's x axis continues the bond that it turns about. The backbone's points from CA to C.
  Tensor x_axis = points[1] - points[0];
  x_axis.select(-2, 0).neg_();
  return {Rigid::from_vectors(points[1], x_axis, points[2] - points[1]),
          corners.mask.unflatten(-1, {-1, 3}).amin(-1) * for_types(tables.group_mask, types)};
}

Rigid build_groups(const Tensor& types, const Rigid& backbone, const Tensor& torsions) {
  const Rigid at_rest = residue_tables(types.device()).default_frames.map([&](const Tensor& table) {
    return for_types(table, types).slice(1, 1);
  });
  const Tensor sin = torsions.narrow(-1, 0, 1);
  const Tensor cos = torsions.narrow(-1, 1, 1);
  const std::vector<Tensor> axes = at_rest.rotation.unbind(-1);
  const Tensor turned_about_x =
      torch::stack({axes[0], cos * axes[1] + sin * axes[2], cos * axes[2] - sin * axes[1]}, -1);
  const std::vector<Tensor> rotations = turned_about_x.unbind(1);

  constexpr int64_t kChi1 = bio::kTorsions - bio::kChiAngles;
  std::vector<Rigid> groups{backbone};
  for (int64_t torsion = 0; torsion < bio::kTorsions; ++torsion) {
    const Rigid& parent = torsion > kChi1 ? groups.back() : backbone;
    groups.push_back(parent * Rigid{rotations[torsion], at_rest.translation.select(1, torsion)});
  }
  return Rigid::stack(groups, 1);
}

Atoms build_atoms(const Tensor& types, const Rigid& groups) {
  const ResidueTables& tables = residue_tables(types.device());
  const Tensor membership =
      one_hot(for_types(tables.atom14_group, types), bio::kRigidGroups, torch::kFloat32);
  const Rigid frames{membership.matmul(groups.rotation.flatten(-2)).unflatten(-1, {3, 3}),
                     membership.matmul(groups.translation)};
  const Tensor ideal = for_types(tables.atom14_position, types).unsqueeze(-2);
  const Tensor mask = for_types(tables.atom14_mask, types);
  return {frames.to_global(ideal).squeeze(-2) * mask.unsqueeze(-1), mask};
}

}  // namespace pleat
