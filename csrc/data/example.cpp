#include "data/example.h"

#include <algorithm>

#include "base/error.h"

namespace pleat {

std::vector<ChainSpan> chains_of(const Example& example) {
  if (!example.chains.empty()) {
    return example.chains;
  }
  return {{example.structure ? example.structure->id : "A", example.alignment.length()}};
}

std::vector<Column> columns_of(const Example& example) {
  std::vector<Column> columns;
  for (int64_t index = 0; const ChainSpan& chain : chains_of(example)) {
    columns.insert(columns.end(), chain.length, {index++, chain.entity});
  }
  if (example.structure) {
    for (size_t i = 0; const bio::ResidueAtoms& residue : example.structure->residues) {
      if (residue.present[bio::kCA]) {
        columns.at(i).centre = residue.positions[bio::kCA];
      }
      ++i;
    }
  }
  return columns;
}

std::vector<bio::Chain> split_chains(const bio::Chain& joined, std::span<const ChainSpan> chains) {
  std::vector<bio::Chain> parts;
  for (int64_t start = 0; const ChainSpan& chain : chains) {
    const auto cut = [&]<typename Values>(const Values& all) {
      return all.empty() ? all : Values(all.begin() + start, all.begin() + start + chain.length);
    };
    parts.push_back({.id = chain.id,
                     .sequence = cut(joined.sequence),
                     .residues = cut(joined.residues),
                     .components = cut(joined.components),
                     .numbers = cut(joined.numbers),
                     .residue_index = cut(joined.residue_index),
                     .b_factors = cut(joined.b_factors)});
    start += chain.length;
  }
  return parts;
}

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
