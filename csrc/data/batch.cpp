#include "data/batch.h"

namespace pleat {

std::vector<Tensor*> Batch::tensors() {
  std::vector<Tensor*> all;
  const auto add = [&](auto&... tensors) { (all.push_back(&tensors), ...); };
  add(residues.type, residues.index, residues.mask, residues.chain, residues.entity, residues.copy);
  for (auto& [features, mask, true_tokens, corrupted, extra_tokens, deletions, extra_mask] : msa) {
    add(features, mask, true_tokens, corrupted, extra_tokens, deletions, extra_mask);
  }
  add(templates.mask, templates.type, templates.atom37.positions, templates.atom37.mask);
  if (labels) {
    auto& [atom37, atom14, beta, groups, torsions, resolution] = *labels;
    add(atom37.positions, atom37.mask, atom14.positions, atom14.mask, beta.positions, beta.mask);
    add(groups.frames.rotation, groups.frames.translation, groups.mask);
    add(torsions.angles, torsions.alternate, torsions.mask, resolution);
  }
  if (atoms) {
    auto& [position, element, charge, name, mask, space, token] = *atoms;
    add(position, element, charge, name, mask, space, token);
  }
  if (tokens) {
    auto& [type, index, nucleotide, ligand, centre, representative, frame, has_frame, bonds, slot] =
        *tokens;
    add(type, index, nucleotide, ligand, centre, representative, frame, has_frame, bonds, slot);
  }
  std::erase_if(all, [](const Tensor* tensor) { return !tensor->defined(); });
  return all;
}

Batch Batch::to(torch::Device device) const {
  Batch moved = *this;
  for (Tensor* tensor : moved.tensors()) {
    *tensor = tensor->to(device);
  }
  return moved;
}

}  // namespace pleat
