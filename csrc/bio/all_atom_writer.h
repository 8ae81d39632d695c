#pragma once

#include "bio/structure.h"

namespace pleat::bio {

struct NamedAtom {
  std::string name;  ///< Starts with its element
  Vec3 position;
};

/// A structure's atoms, hydrogens included: [chain][letter][atom].
using AllAtoms = std::vector<std::vector<std::vector<NamedAtom>>>;

/// What a structure's B-factors are. mmCIF can say that they are pLDDT.
enum class BFactors { kUnspecified, kPlddt };

/// Throws an InputError unless `path` ends in .cif or .pdb, and that format can hold the chains.
void require_format_for(const Structure& structure, const Path& path);

/// Writes `atoms` under the chain names, sequences, numbers and B-factors of `structure`, in the
/// format that `path` names.
void write_all_atoms(const Structure& structure, const AllAtoms& atoms, const Path& path,
                     BFactors b_factors = BFactors::kUnspecified);

}  // namespace pleat::bio
