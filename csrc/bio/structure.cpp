#include "bio/structure.h"

#include "bio/chain_reader.h"

namespace pleat::bio {

int64_t Chain::resolved_residues() const {
  return std::ranges::count_if(residues,
                               [](const ResidueAtoms& atoms) { return atoms.present[kCA]; });
}

Structure read_structure(const Path& path) {
  const CoordinateFile file = read_coordinate_file(path);
  return make_structure(file, read_chains(file, path, Backbone::kPeptide));
}

}  // namespace pleat::bio
