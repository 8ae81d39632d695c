#pragma once

#include "bio/assembly.h"
#include "bio/components.h"

namespace pleat::bio {

/// What an assembly's B-factors are. mmCIF can say that they are pLDDT.
enum class BFactors { kUnspecified, kPlddt };

/// Throws an InputError unless `path` ends in .cif or .pdb, and that format can hold the assembly.
/// Sequences and names suffice: if it has no atoms yet, those of its `components` are counted.
void require_format_for(const Assembly& assembly, const Path& path,
                        const Components& components = {});

/// Writes an assembly in the format that `path` names, or fails as require_format_for does.
/// `name`, the entry's, may be any text.
void write_assembly(const Assembly& assembly, const Path& path, std::string_view name,
                    BFactors b_factors = BFactors::kUnspecified);

/// mmCIF, which with pLDDT is ModelCIF.
std::string to_mmcif(std::string_view name, const Assembly& assembly, BFactors b_factors);

}  // namespace pleat::bio
