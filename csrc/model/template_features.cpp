#include "model/template_features.h"

namespace pleat {
namespace {

/// [residue, residue, 1] of a mask [residue].
Tensor both(const Tensor& mask, torch::Dtype dtype) {
  return mask.outer(mask).unsqueeze(-1).to(dtype);
}

Tensor backbone_mask(const Atoms& atom37) {
  return atom37.mask.slice(-1, bio::kN, bio::kC + 1).amin(-1);
}

/// [residue, residue, 3]: unit vectors to every alpha carbon, in the first residue's frame.
Tensor directions(const Atoms& atom37) {
  const std::vector<Tensor> atoms = atom37.positions.unbind(-2);
  const Tensor& origins = atoms[bio::kCA];
  const Tensor vectors =
      Rigid::from_vectors(origins, atoms[bio::kC] - origins, atoms[bio::kN] - origins)
          .to_local(origins.unsqueeze(0));
  return vectors / vectors.norm(2, -1, true).clamp_min(1e-6);
}

Tensor join_pair_features(const Tensor& distances, const Tensor& has_beta, const Tensor& types,
                          const Tensor& directions, const Tensor& has_backbone) {
  const int64_t count = types.size(0);
  const Tensor type = one_hot(types, kTemplateTypes, distances.scalar_type());
  return torch::cat({distances, has_beta, type.expand({count, count, -1}),
                     type.unsqueeze(1).expand({count, count, -1}), directions, has_backbone},
                    -1);
}

}  // namespace

Tensor monomer_pair_features(const Tensor& types, const Atoms& atom37, const DistanceBins& bins,
                             torch::Dtype dtype) {
  const int64_t count = types.size(0);
  const Atoms beta = beta_carbons(types, atom37);
  const Tensor has_backbone = both(backbone_mask(atom37), dtype);
  return join_pair_features(bins.encode(beta.positions, dtype), both(beta.mask, dtype), types,
                            has_backbone.new_zeros({count, count, 3}), has_backbone)
      .mul_(has_backbone);
}

Tensor multimer_pair_features(const Tensor& types, const Atoms& atom37, const Tensor& chain,
                              const DistanceBins& bins, torch::Dtype dtype) {
  const Atoms beta = beta_carbons(types, atom37);
  const Tensor same_chain = (chain.unsqueeze(1) == chain).unsqueeze(-1);
  const Tensor has_beta = both(beta.mask, dtype) * same_chain;
  const Tensor has_backbone = both(backbone_mask(atom37), dtype) * same_chain;
  return join_pair_features(bins.encode(beta.positions, dtype) * has_beta, has_beta, types,
                            directions(atom37).to(dtype) * has_backbone, has_backbone);
}

TemplateRows torsion_features(const Templates& templates, Variant variant) {
  const Tensor type = one_hot(templates.type, kTemplateTypes, torch::kFloat32);
  const auto [angles, alternate, mask] = measure_torsions(templates.type, templates.atom37);
  if (variant == Variant::kMonomer) {
    return {torch::cat({type, angles.flatten(-2), alternate.flatten(-2), mask}, -1),
            mask.select(-1, kPsi)};
  }
  const Tensor has_chi = mask.slice(-1, kFirstChi);
  const Tensor sines_then_cosines = angles.slice(-2, kFirstChi).mT() * has_chi.unsqueeze(-2);
  return {torch::cat({type, sines_then_cosines.flatten(-2), has_chi}, -1), has_chi.select(-1, 0)};
}

}  // namespace pleat
