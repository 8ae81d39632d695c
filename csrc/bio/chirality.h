#pragma once

#include <optional>

#include "bio/assembly.h"
#include "bio/components.h"

namespace pleat::bio {

/// The carbon, phosphorus and sulfur atoms that are pyramidal in the conformer, and whose three or
/// four heavy neighbours all differ.
std::vector<int> stereocenters(const Component& component);

/// The share of stereocentres that have their component's handedness, among those that are resolved
/// with three neighbours. Nothing if there are none. With `kind`, only in molecules of that kind.
std::optional<double> right_chirality(const Assembly& assembly, const Components& components,
                                      std::optional<MoleculeKind> kind = {});

}  // namespace pleat::bio
