#include "data/tokenized_example.h"

#include <map>

namespace pleat {
namespace {

constexpr int64_t kNoColumn = -1;

bool is_protein(const bio::Molecule& molecule) {
  return molecule.kind == bio::MoleculeKind::kProtein;
}

/// For each token, the column of its residue among the proteins laid end to end.
std::vector<int64_t> protein_columns(const bio::Assembly& assembly, const bio::Tokens& tokens) {
  std::vector<int64_t> starts;
  for (int64_t start = 0; const bio::Molecule& molecule : assembly.molecules) {
    starts.push_back(is_protein(molecule) ? start : kNoColumn);
    start += is_protein(molecule) ? std::ssize(molecule.residues) : 0;
  }
  std::vector<int64_t> columns;
  for (const bio::ModelToken& token : tokens.tokens) {
    const int64_t start = starts[token.molecule];
    columns.push_back(start == kNoColumn ? kNoColumn : start + token.residue);
  }
  return columns;
}

/// Appends the values of `row` in `columns` to `result`.
template <typename Values>
void gather(std::span<const typename Values::value_type> row, std::span<const int64_t> columns,
            const typename Values::value_type& otherwise, Values& result) {
  for (const int64_t column : columns) {
    result.push_back(column == kNoColumn ? otherwise : row[column]);
  }
}

bio::Alignment spread(const bio::Alignment& alignment, std::span<const int64_t> columns) {
  bio::Alignment result;
  gather(alignment.query, columns, 'X', result.query);
  if (alignment.query.empty()) {
    return bio::single_sequence(result.query);
  }
  const int64_t length = alignment.length();
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    gather(alignment.row(row), columns, row == 0 ? bio::kUnknown : bio::kGap, result.tokens);
    gather(std::span(alignment.deletions).subspan(row * length), columns, 0, result.deletions);
  }
  return result;
}

bio::Template spread(const bio::Template& given, std::span<const int64_t> columns) {
  bio::Template result;
  gather(given.types, columns, bio::kGap, result.types);
  gather(given.residues, columns, {}, result.residues);
  return result;
}

/// Proteins keep the entities by which the alignment's rows know them.
std::vector<ChainSpan> molecule_spans(const Example& example, const bio::Assembly& assembly,
                                      const bio::Tokens& tokens) {
  const std::vector<ChainSpan> proteins = chains_of(example);
  std::vector<ChainSpan> spans;
  spans.reserve(assembly.molecules.size());
  for (size_t protein = 0; const bio::Molecule& molecule : assembly.molecules) {
    spans.push_back({.id = molecule.id,
                     .entity = is_protein(molecule) ? proteins.at(protein++).entity
                                                    : std::ssize(proteins) + molecule.entity});
  }
  for (const bio::ModelToken& token : tokens.tokens) {
    ++spans[token.molecule].length;
  }
  return spans;
}

/// Tokens leave out an entry's atoms that the dictionary does not know, so their links go too. A
/// job has no atoms, and its bond to an unknown one stays an error.
void drop_links_of_foreign_atoms(bio::Assembly& assembly, const bio::Components& components) {
  const auto is_foreign = [&](const bio::AtomAddress& end) {
    const bio::Monomer& residue = assembly.residue(end);
    return !residue.atoms.empty() &&
           components.at(residue.component).find(end.atom) == bio::kNoAtom;
  };
  std::erase_if(assembly.links, [&](const bio::Link& link) {
    return is_foreign(link.first) || is_foreign(link.second);
  });
}

}  // namespace

bio::Assembly assembly_of(const Example& example) {
  if (example.assembly) {
    return *example.assembly;
  }
  const bio::Chain joined =
      example.structure.value_or(bio::Chain{.sequence = example.alignment.query});
  return bio::to_assembly({split_chains(joined, chains_of(example)), example.resolution});
}

TokenizedExample tokenize(const Example& example, const bio::Components& components) {
  bio::Assembly assembly = assembly_of(example);
  drop_links_of_foreign_atoms(assembly, components);
  bio::Tokens tokens = bio::tokenize(assembly, components, example.name);
  const std::vector<int64_t> columns = protein_columns(assembly, tokens);
  Example by_token{.name = example.name,
                   .alignment = spread(example.alignment, columns),
                   .chains = molecule_spans(example, assembly, tokens),
                   .row_entities = example.row_entities};
  for (const bio::Template& given : example.templates) {
    by_token.templates.push_back(spread(given, columns));
  }
  return {std::move(assembly), std::move(tokens), std::move(by_token)};
}

std::vector<Column> columns_of(const TokenizedExample& example) {
  const auto& [assembly, tokens, by_token] = example;
  std::vector<std::string> layouts;  // Of each molecule: equal if they are interchangeable
  layouts.reserve(assembly.molecules.size());
  for (const bio::Molecule& molecule : assembly.molecules) {
    layouts.push_back(std::to_string(molecule.entity));
  }
  for (const bio::ModelAtom& atom : tokens.atoms) {
    layouts[tokens.tokens[atom.token].molecule].append(" ").append(atom.name);
  }
  for (const auto& [first, second] : assembly.links) {
    if (first.molecule != second.molecule) {
      layouts[first.molecule] = fmt::format("bonded {}", first.molecule);
      layouts[second.molecule] = fmt::format("bonded {}", second.molecule);
    }
  }
  std::map<std::string_view, int64_t> known;
  std::vector<int64_t> entities;
  entities.reserve(layouts.size());
  for (const std::string& layout : layouts) {
    entities.push_back(known.try_emplace(layout, std::ssize(known)).first->second);
  }

  std::vector<Column> columns;
  for (const bio::ModelToken& token : tokens.tokens) {
    const bio::ModelAtom& centre = tokens.atoms[token.centre];
    Column& column = columns.emplace_back(Column{token.molecule, entities[token.molecule]});
    if (centre.is_resolved) {
      column.centre = centre.position;
    }
    if (token.is_atom) {
      column.group =
          assembly.molecules[token.molecule].is_polymer() ? centre.space : -1 - token.molecule;
    }
  }
  return columns;
}

}  // namespace pleat
