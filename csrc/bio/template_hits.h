#pragma once

#include "bio/templates.h"

namespace pleat::bio {

/// A stretch of a database's sequence that a search has aligned to the query.
struct TemplateHit {
  std::string name;      ///< "1HF9_B"
  std::string sequence;  ///< The stretch, in upper case
  Positions positions;   ///< In the stretch
};

/// The hits of an HHsearch (.hhr) or hmmsearch (Stockholm) file in AlphaFold's order: by the sum of
/// the probabilities of their columns, or as hmmsearch lists them.
std::vector<TemplateHit> read_hits(const Path& file, std::string_view query);

}  // namespace pleat::bio
