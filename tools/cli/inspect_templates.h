#pragma once

#include "base/files.h"
#include "tools/cli/output.h"

namespace pleat::cli {

/// What hits, a mapping or a structure in `file` give as templates for the first sequence in
/// `query_file`, which is FASTA or an alignment. Structures are in `folder`, or else beside `file`.
Json describe_templates(const Path& file, const Path& query_file, const Path& folder,
                        bool with_atoms);

}  // namespace pleat::cli
