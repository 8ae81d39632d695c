#pragma once

#include "data/chain_files.h"

namespace pleat {

/// The complex of an entry's members. Each chain gets the alignments, the alignment for pairing and
/// the templates of the first chain of its sequence that has any. `template_files` become the
/// structures that the templates come from.
Example load_entry(const ChainFiles& entry, std::vector<Path>& template_files);

/// All the molecules of a structure file, from the cache unless it has changed.
bio::Assembly load_assembly(const Path& structure);

}  // namespace pleat
