#pragma once

#include "bio/tokens.h"
#include "data/example.h"

namespace pleat {

/// Proteins, nucleic acids and ligands with a column for each token.
struct TokenizedExample {
  bio::Assembly assembly;
  bio::Tokens tokens;
  /// Its chains are the molecules. A modified residue's atoms each have its column of the alignment
  /// and of the templates. Nucleic acids and ligands are unknown residues above gaps.
  Example by_token;
};

/// The example's assembly or, if it has none, that of its protein chains.
bio::Assembly assembly_of(const Example& example);

TokenizedExample tokenize(const Example& example, const bio::Components& components);

/// One for each token. A ligand or a modified residue is a group. Molecules share an entity only if
/// they can swap places atom for atom, which one that is bonded to another cannot.
std::vector<Column> columns_of(const TokenizedExample& example);

}  // namespace pleat
