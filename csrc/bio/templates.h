#pragma once

#include "bio/structure.h"

namespace pleat::bio {

/// Another structure's residues, laid on the positions of a query.
struct Template {
  std::vector<Token> types;            ///< kGap where nothing is aligned
  std::vector<ResidueAtoms> residues;  ///< One for each query position
};

struct TemplateSet {
  std::vector<Template> templates;  ///< In the order of the mapping
  std::vector<Path> files;          ///< The structure files that were read
};

/// Reads a JSON list of {"file", "auth_chain", "query_indices", "template_indices"}. Indices count
/// from 0, along the query and along the template chain's whole sequence. Files are in `folder`.
/// An entry's "template_seqres", if it has one, must be that sequence.
TemplateSet read_templates(const Path& mapping, const Path& folder, int64_t query_length);

}  // namespace pleat::bio
