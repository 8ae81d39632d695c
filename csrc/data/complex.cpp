#include "data/complex.h"

#include <numeric>
#include <set>

#include "bio/pairing.h"

namespace pleat {
namespace {

constexpr int64_t kMostRows = 2048;  ///< With residues of one entity, paired or not
constexpr int64_t kMostPairedRows = kMostRows / 2;

/// Some rows of an alignment, among which may be bio::kNoRow.
struct Rows {
  const bio::Alignment* alignment;
  std::vector<int64_t> numbers;
};

struct ChainRows {
  Rows paired;  ///< As many as every other chain has
  Rows unpaired;
};

Rows all_rows(const bio::Alignment& alignment) {
  Rows rows{&alignment, std::vector<int64_t>(alignment.depth())};
  std::iota(rows.numbers.begin(), rows.numbers.end(), 0);
  return rows;
}

void append(auto& values, const auto& more) {
  values.insert(values.end(), more.begin(), more.end());
}

bool has_residues(std::span<const bio::Token> row) {
  return std::ranges::any_of(row, [](bio::Token token) { return token != bio::kGap; });
}

/// For each chain, the first chain that has its sequence.
std::vector<size_t> first_copies(std::span<const std::string> sequences) {
  std::vector<size_t> first;
  for (const std::string& sequence : sequences) {
    first.push_back(std::ranges::find(sequences, sequence) - sequences.begin());
  }
  return first;
}

/// Those that repeat no paired row, up to the entity's limit.
std::vector<int64_t> choose_unpaired(const ChainRows& rows) {
  const auto text = [](std::span<const bio::Token> row) {
    return std::string_view(reinterpret_cast<const char*>(row.data()), row.size());
  };
  std::set<std::string_view> seen;
  int64_t room = kMostRows;
  for (int64_t place = 0; const int64_t number : rows.paired.numbers) {
    if (number != bio::kNoRow) {
      const std::span<const bio::Token> row = rows.paired.alignment->row(number);
      seen.insert(text(row));
      room -= place < kMostPairedRows && has_residues(row) ? 1 : 0;
    }
    ++place;
  }
  std::vector<int64_t> chosen;
  for (const int64_t number : rows.unpaired.numbers) {
    if (std::ssize(chosen) < room &&
        seen.insert(text(rows.unpaired.alignment->row(number))).second) {
      chosen.push_back(number);
    }
  }
  return chosen;
}

/// Continues the last row of `joined` over one more chain.
void extend_row(bio::Alignment& joined, const bio::Alignment& chain, int64_t number) {
  const int64_t length = chain.length();
  if (number == bio::kNoRow) {
    joined.tokens.insert(joined.tokens.end(), length, bio::kGap);
    joined.deletions.insert(joined.deletions.end(), length, 0);
  } else {
    append(joined.tokens, chain.row(number));
    append(joined.deletions, std::span(chain.deletions).subspan(number * length, length));
  }
}

/// A complex with its chains and its alignment.
Example merge_rows(std::string name, std::span<const std::string> sequences,
                   std::span<const ChainRows> chains) {
  Example complex{.name = std::move(name)};
  std::vector<size_t> leaders;  // The first chain of each entity
  for (size_t index = 0; const size_t first : first_copies(sequences)) {
    if (first == index) {
      leaders.push_back(index);
    }
    complex.chains.push_back({chain_letters(std::ssize(complex.chains)),
                              std::ssize(sequences[index]),
                              std::ranges::find(leaders, first) - leaders.begin()});
    complex.alignment.query += sequences[index++];
  }
  const int64_t paired = std::min(std::ssize(chains[0].paired.numbers), kMostPairedRows);
  for (int64_t row = 0; row < paired; ++row) {
    complex.row_entities.push_back(kPairedRow);
    for (const ChainRows& chain : chains) {
      extend_row(complex.alignment, *chain.paired.alignment, chain.paired.numbers[row]);
    }
  }
  for (int32_t entity = 0; entity < std::ssize(leaders); ++entity) {
    const ChainRows& own = chains[leaders[entity]];
    for (const int64_t number : choose_unpaired(own)) {
      complex.row_entities.push_back(entity);
      for (size_t index = 0; index < chains.size(); ++index) {
        const bool is_own = complex.chains[index].entity == entity;
        extend_row(complex.alignment, *(is_own ? own : chains[index]).unpaired.alignment,
                   is_own ? number : bio::kNoRow);
      }
    }
  }
  return complex;
}

void join_structures(Example& complex, std::span<const Example> chains) {
  bio::Chain& joined = complex.structure.emplace();
  for (size_t index = 0; const Example& example : chains) {
    const bio::Chain& chain = example.structure.value();
    complex.chains[index++].id = chain.id;
    append(joined.sequence, chain.sequence);
    append(joined.residues, chain.residues);
    append(joined.components, chain.components);
    append(joined.numbers, chain.numbers);
    append(joined.residue_index, chain.residue_index);
    append(joined.b_factors, chain.b_factors);
  }
  complex.resolution = chains[0].resolution;
  complex.release_date = chains[0].release_date;
  complex.structure_file = chains[0].structure_file;
}

/// A row with residues of several entities is paired.
std::vector<ChainRows> sort_rows(std::span<const bio::DeclaredEntity> entities) {
  std::vector<ChainRows> sorted;
  for (const bio::DeclaredEntity& entity : entities) {
    sorted.push_back({{&entity.alignment}, {&entity.alignment}});
  }
  for (int64_t row = 0; row < entities[0].alignment.depth(); ++row) {
    const auto is_in = [&](const bio::DeclaredEntity& entity) {
      return has_residues(entity.alignment.row(row));
    };
    const bool is_paired = std::ranges::count_if(entities, is_in) > 1;
    for (size_t index = 0; index < entities.size(); ++index) {
      if (is_paired) {
        sorted[index].paired.numbers.push_back(row);
      } else if (is_in(entities[index])) {
        sorted[index].unpaired.numbers.push_back(row);
      }
    }
  }
  return sorted;
}

}  // namespace

Example join_chains(std::string name, std::span<const Example> chains,
                    std::span<const bio::Alignment> pairing) {
  std::vector<std::string> sequences;
  std::vector<std::vector<bio::Template>> templates;
  for (const Example& chain : chains) {
    sequences.push_back(chain.alignment.query);
    templates.push_back(chain.templates);
  }
  const std::vector<size_t> copies = first_copies(sequences);
  std::vector<const bio::Alignment*> to_pair;
  std::vector<ChainRows> rows;
  for (const size_t first : copies) {
    const bio::Alignment& own = chains[first].alignment;
    to_pair.push_back(pairing.empty() || pairing[first].query.empty() ? &own : &pairing[first]);
    rows.push_back({{to_pair.back()}, all_rows(own)});
  }
  if (std::ranges::max(copies) > 0) {  // Each row of a homomer covers all its chains as it is.
    for (size_t index = 0; std::vector<int64_t>& numbers : bio::pair_by_species(to_pair)) {
      rows[index++].paired.numbers = std::move(numbers);
    }
  }
  Example complex = merge_rows(std::move(name), sequences, rows);
  set_templates(complex, templates);
  if (std::ranges::all_of(chains, [](const Example& each) { return each.structure.has_value(); })) {
    join_structures(complex, chains);
  }
  return complex;
}

Example read_example(std::string name, const Path& alignment_file) {
  const std::vector<bio::DeclaredEntity> entities = bio::read_entities(alignment_file);
  if (entities.size() == 1 && entities[0].copies == 1) {
    return {.name = std::move(name), .alignment = bio::without_repeats(entities[0].alignment)};
  }
  std::vector<std::string> sequences;
  std::vector<ChainRows> chains;
  for (size_t index = 0; const ChainRows& rows : sort_rows(entities)) {
    const auto& [alignment, copies] = entities[index++];
    sequences.insert(sequences.end(), copies, alignment.query);
    chains.insert(chains.end(), copies, rows);
  }
  return merge_rows(std::move(name), sequences, chains);
}

void set_templates(Example& complex, std::span<const std::vector<bio::Template>> by_chain) {
  complex.templates.clear();
  for (const std::vector<bio::Template>& templates : by_chain) {
    complex.templates.resize(std::max(complex.templates.size(), templates.size()));
  }
  for (size_t slot = 0; slot < complex.templates.size(); ++slot) {
    bio::Template& joined = complex.templates[slot];
    for (size_t end = 0, chain = 0; chain < by_chain.size(); ++chain) {
      if (slot < by_chain[chain].size()) {
        append(joined.types, by_chain[chain][slot].types);
        append(joined.residues, by_chain[chain][slot].residues);
      }
      end += complex.chains.at(chain).length;
      joined.types.resize(end);
      joined.residues.resize(end);
    }
  }
}

std::string chain_letters(int64_t index) {
  std::string letters;
  for (; index >= 0; index = index / 26 - 1) {
    letters += static_cast<char>('A' + index % 26);
  }
  return letters;
}

}  // namespace pleat
