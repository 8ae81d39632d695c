#pragma once

#include "bio/assembly_writer.h"

namespace pleat::bio {

/// A structure's atoms, hydrogens included: [chain][letter][atom]. Only names and positions are
/// read, and a name starts with its element.
using AllAtoms = std::vector<std::vector<std::vector<NamedAtom>>>;

/// Writes `atoms` under the chain names, sequences, numbers and B-factors of `structure`, in the
/// format that `path` names.
void write_all_atoms(const Structure& structure, const AllAtoms& atoms, const Path& path,
                     BFactors b_factors = BFactors::kUnspecified);

}  // namespace pleat::bio
