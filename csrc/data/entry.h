#pragma once

#include "data/chain_files.h"

namespace pleat {

/// The complex of an entry's members. Each chain gets the alignments, the alignment for pairing and
/// the templates of the first chain of its sequence that has any.
Example load_entry(const ChainFiles& entry);

/// All the molecules of a structure file, from the cache unless it has changed.
bio::Assembly load_assembly(const Path& structure);

}  // namespace pleat
