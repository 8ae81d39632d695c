#pragma once

#include "data/chain_files.h"

namespace pleat {

/// The complex of an entry's members. Each chain gets the alignments, the alignment for pairing and
/// the templates of the first chain of its sequence that has any.
Example load_entry(const ChainFiles& entry);

}  // namespace pleat
