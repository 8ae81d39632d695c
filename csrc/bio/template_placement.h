#pragma once

#include "bio/template_hits.h"

/// Finding a template's residues in its structure, which was read from `file`. Each function throws
/// an InputError if they are not there.
namespace pleat::bio {

const Chain& find_chain(const Structure& structure, const Path& file, std::string_view id);

/// With the residue types of the chain's own sequence.
Placement place_residues(const Path& file, const Chain& chain, Positions positions);

/// As AlphaFold does: the hit's sequence in chain `id` or else in any other, then with X for any
/// letter, and at last by aligning it to chain `id`.
Placement place_hit(const Structure& structure, const Path& file, std::string_view id,
                    const TemplateHit& hit);

/// Aligns the query to chain `id` or, if that is empty, to the chain that fits best.
Placement place_query(const Structure& structure, const Path& file, std::string_view id,
                      std::string_view query);

}  // namespace pleat::bio
