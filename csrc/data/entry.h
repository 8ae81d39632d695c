#pragma once

#include "data/chain_files.h"

namespace pleat {

/// The complex of an entry's members. Each chain gets the alignments, the alignment for pairing and
/// the templates of the first chain of its sequence that has any. `template_files` become the
/// structures that the templates come from.
Example load_entry(const ChainFiles& entry, std::vector<Path>& template_files);

}  // namespace pleat
