#include "loss/symmetry.h"

#include "bio/placement.h"
#include "geometry/superposition.h"
#include "loss/chain_matching.h"

namespace pleat::loss {
namespace {

/// Of each true atom, if it is resolved.
using Positions = std::vector<std::optional<bio::Vec3>>;

Positions named_positions(const bio::Tokens& tokens) {
  Positions positions;
  positions.reserve(tokens.atoms.size());
  for (const bio::ModelAtom& atom : tokens.atoms) {
    positions.push_back(atom.is_resolved ? std::optional(atom.position) : std::nullopt);
  }
  return positions;
}

/// Puts each atom at the mean of those that could bear its name, so that the file's choice of names
/// does not sway a superposition.
Positions nameless_positions(const bio::Tokens& tokens) {
  Positions positions = named_positions(tokens);
  for (const auto& [first_atom, permutations] : tokens.symmetries) {
    for (size_t slot = 0; slot < permutations.front().size(); ++slot) {
      bio::Point sum;
      double count = 0;
      for (const bio::Permutation& names : permutations) {
        if (const bio::ModelAtom& atom = tokens.atoms[first_atom + names[slot]]; atom.is_resolved) {
          sum += bio::to_point(atom.position);
          ++count;
        }
      }
      if (count > 0) {
        positions[first_atom + slot] = bio::to_floats(sum / count);
      }
    }
  }
  return positions;
}

Atoms gather_atoms(const Positions& positions, std::span<const int64_t> places) {
  Atoms atoms{torch::empty({std::ssize(places), 3}), torch::empty({std::ssize(places)})};
  auto* position = atoms.positions.data_ptr<float>();
  auto* mask = atoms.mask.data_ptr<float>();
  for (const int64_t place : places) {
    position = std::ranges::copy(positions[place].value_or(bio::Vec3{}), position).out;
    *mask++ = positions[place] ? 1 : 0;
  }
  return atoms;
}

/// `predicted` begins with the residue's atoms, and lies in the truth's frame.
const bio::Permutation& best_renaming(const bio::ResidueSymmetry& symmetry,
                                      const bio::Tokens& tokens,
                                      std::span<const bio::Vec3> predicted) {
  return *std::ranges::min_element(symmetry.permutations, {}, [&](const bio::Permutation& names) {
    float squares = 0;
    for (size_t slot = 0; slot < names.size(); ++slot) {
      const bio::ModelAtom& atom = tokens.atoms[symmetry.first_atom + names[slot]];
      const float error = atom.is_resolved ? bio::distance(atom.position, predicted[slot]) : 0;
      squares += error * error;
    }
    return squares;
  });
}

}  // namespace

Atoms matching_truth(const Tensor& predicted, const Tensor& centres, const AtomTruth& truth) {
  const Tensor on_host = predicted.detach().cpu();
  const bio::Tokens& tokens = truth.tokens;
  const Positions nameless = nameless_positions(tokens);
  std::vector<Column> columns = truth.columns;
  for (size_t token = 0; token < columns.size(); ++token) {
    columns[token].centre = nameless[tokens.tokens[token].centre];
  }
  std::vector<int64_t> places = atoms_of(
      tokens, match_chains(columns, truth.cropped, to_points(predicted.index_select(0, centres))));

  const Atoms by_molecule = gather_atoms(nameless, places);
  const std::vector<bio::Vec3> superposed =
      to_points(superposition(on_host, by_molecule.positions, by_molecule.mask).to_global(on_host));
  std::vector<const bio::ResidueSymmetry*> starting_at(tokens.atoms.size());
  for (const bio::ResidueSymmetry& symmetry : tokens.symmetries) {
    starting_at[symmetry.first_atom] = &symmetry;
  }
  for (size_t atom = 0; atom < places.size();) {
    if (const bio::ResidueSymmetry* symmetry = starting_at[places[atom]]) {
      for (const int name : best_renaming(*symmetry, tokens, std::span(superposed).subspan(atom))) {
        places[atom++] = symmetry->first_atom + name;
      }
    } else {
      ++atom;
    }
  }
  const Atoms renamed = gather_atoms(named_positions(tokens), places);
  return {renamed.positions.to(predicted.device()), renamed.mask.to(predicted.device())};
}

}  // namespace pleat::loss
