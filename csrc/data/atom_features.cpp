#include "data/atom_features.h"

#include "geometry/augmentation.h"

namespace pleat {
namespace {

std::vector<bio::ComponentAtom> centred(std::vector<bio::ComponentAtom> atoms) {
  for (size_t axis = 0; axis < 3; ++axis) {
    float sum = 0;
    for (const bio::ComponentAtom& atom : atoms) {
      sum += atom.position[axis];
    }
    for (bio::ComponentAtom& atom : atoms) {
      atom.position[axis] -= sum / static_cast<float>(atoms.size());
    }
  }
  return atoms;
}

}  // namespace

AtomFeatures make_atom_features(std::span<const std::string> residues,
                                const bio::Components& components, std::optional<Seed> seed,
                                int64_t padded_count) {
  std::vector<float> positions;
  std::vector<float> charges;
  std::vector<int64_t> elements;
  std::vector<int64_t> names;
  std::vector<int64_t> tokens;
  for (int64_t token = 0; token < std::ssize(residues); ++token) {
    for (bio::ComponentAtom& atom : centred(components.at(residues[token]).in_chain().atoms)) {
      positions.insert(positions.end(), atom.position.begin(), atom.position.end());
      charges.push_back(static_cast<float>(atom.charge));
      elements.push_back(atom.element);
      atom.name.resize(kAtomNameLength, ' ');
      std::ranges::transform(atom.name, std::back_inserter(names), [](char c) { return c - ' '; });
      tokens.push_back(token);
    }
  }

  const Tensor token = torch::tensor(tokens);
  Tensor position = torch::tensor(positions).view({-1, 3});
  if (seed) {
    const Rigid frames = random_frames(std::ssize(residues), *seed).map([&](const Tensor& part) {
      return part.index_select(0, token);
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
          .space = pad(token),
          .token = pad(token)};
}

}  // namespace pleat
