#include "data/example.h"

#include <algorithm>

#include "base/error.h"

namespace pleat {

bio::Alignment read_alignment_of(std::string_view sequence, const Path& sequence_file,
                                 const Path& alignment_file) {
  const bio::Alignment alignment = bio::read_alignment(alignment_file);
  const std::vector<bio::Token> query = bio::residue_types(alignment.query);
  const std::vector<bio::Token> chain = bio::residue_types(sequence);
  if (query != chain) {
    const auto position = std::ranges::mismatch(query, chain).in1 - query.begin() + 1;
    fail(
        "{}: the query ({} residues) does not match the sequence in {} ({} residues); they first "
        "differ at position {}",
        alignment_file, query.size(), sequence_file, chain.size(), position);
  }
  return bio::without_repeats(alignment);
}

}  // namespace pleat
