#include "bio/other_components.h"

#include <set>

#include "bio/coordinate_file.h"
#include "bio/placement.h"

namespace pleat::bio {

std::vector<std::string> other_components(const Structure& structure, const Path& path) {
  if (!std::filesystem::is_regular_file(path)) {
    return {};
  }
  // The reader may change the names of chains and residues, but never a position.
  std::set<Vec3> kept;
  for (const Chain& chain : structure.chains) {
    for (const ResidueAtoms& atoms : chain.residues) {
      for (int64_t slot = 0; slot < kAtom37; ++slot) {
        if (atoms.present[slot]) {
          kept.insert(atoms.positions[slot]);
        }
      }
    }
  }
  const auto is_kept = [&](const gemmi::Atom& atom) { return kept.contains(to_floats(atom.pos)); };
  const CoordinateFile file = read_coordinate_file(path);
  std::set<std::string> others;
  for (const gemmi::Chain& chain : file.structure.models[0].chains) {
    for (const gemmi::Residue& residue : chain.residues) {
      if (!residue.is_water() && std::ranges::none_of(residue.atoms, is_kept)) {
        others.insert(residue.name);
      }
    }
  }
  return {others.begin(), others.end()};
}

}  // namespace pleat::bio
