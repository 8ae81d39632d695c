#include "data/atom_features.h"

#include "geometry/augmentation.h"

namespace pleat {
namespace {

/// Appends the conformer of one reference space, about its mean.
void append_centred(std::span<const bio::ModelAtom> atoms, std::vector<float>& positions) {
  bio::Vec3 sum{};
  for (const bio::ModelAtom& atom : atoms) {
    std::ranges::transform(sum, atom.conformer, sum.begin(), std::plus());
  }
  for (const bio::ModelAtom& atom : atoms) {
    for (size_t axis = 0; axis < 3; ++axis) {
      positions.push_back(atom.conformer[axis] - sum[axis] / static_cast<float>(atoms.size()));
    }
  }
}

}  // namespace

AtomFeatures make_atom_features(std::span<const bio::ModelAtom> atoms, std::optional<Seed> seed,
                                int64_t padded_count) {
  std::vector<float> positions;
  std::vector<int64_t> spaces;
  int64_t space_count = 0;
  for (auto first = atoms.begin(); first != atoms.end(); ++space_count) {
    const auto last = std::find_if(first, atoms.end(),
                                   [&](const auto& atom) { return atom.space != first->space; });
    append_centred({first, last}, positions);
    spaces.insert(spaces.end(), last - first, space_count);
    first = last;
  }
  std::vector<float> charges;
  std::vector<int64_t> elements;
  std::vector<int64_t> names;
  std::vector<int64_t> tokens;
  for (const bio::ModelAtom& atom : atoms) {
    charges.push_back(static_cast<float>(atom.charge));
    elements.push_back(atom.element);
    std::ranges::transform(atom.name, std::back_inserter(names), [](char c) { return c - ' '; });
    names.resize(elements.size() * kAtomNameLength);
    tokens.push_back(atom.token);
  }

  const Tensor token = torch::tensor(tokens);
  const Tensor space = torch::tensor(spaces);
  Tensor position = torch::tensor(positions).view({-1, 3});
  if (seed) {
    const Rigid frames = random_frames(space_count, *seed).map([&](const Tensor& part) {
      return part.index_select(0, space);
    });
    position = frames.to_global(position.unsqueeze(1)).squeeze(1);
  }
  const auto pad = [padding = std::max<int64_t>(padded_count - token.size(0), 0)](const Tensor& x) {
    return torch::constant_pad_nd(x.t(), {0, padding}).t().contiguous();
  };
  return {.position = pad(position),
          .element = pad(torch::tensor(elements)),
          .charge = pad(torch::tensor(charges)),
          .name = pad(torch::tensor(names).view({-1, kAtomNameLength})),
          .mask = pad(torch::ones(token.sizes())),
          .space = pad(space),
          .token = pad(token)};
}

AtomFeatures make_atom_features(std::span<const std::string> residues,
                                const bio::Components& components, std::optional<Seed> seed,
                                int64_t padded_count) {
  std::vector<bio::ModelAtom> atoms;
  for (int32_t token = 0; token < std::ssize(residues); ++token) {
    for (const bio::ComponentAtom& atom : components.at(residues[token]).in_chain().atoms) {
      atoms.push_back({atom.name, atom.element, atom.charge, atom.position, token, token});
    }
  }
  return make_atom_features(atoms, seed, padded_count);
}

}  // namespace pleat
