#pragma once

#include "bio/structure.h"

namespace pleat::bio {

/// The component codes, in order and once each, of the residues that `structure` lacks of the file
/// it was read from: ligands, metals, nucleotides and caps, but not water. None for a pipe, which
/// cannot be read again.
std::vector<std::string> other_components(const Structure& structure, const Path& path);

}  // namespace pleat::bio
