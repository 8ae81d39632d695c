#pragma once

#include <bitset>
#include <span>

#include "base/files.h"
#include "bio/residues.h"

namespace pleat::bio {

/// One residue's heavy atoms in the atom37 layout. Absent ones are at the origin.
struct ResidueAtoms {
  std::array<Vec3, kAtom37> positions{};
  std::bitset<kAtom37> present;
};

/// A protein chain over its whole sequence, unresolved residues included.
struct Chain {
  std::string id;                      ///< The author's
  std::string sequence;                ///< Upper-case letters; a modified residue has its parent's
  std::vector<ResidueAtoms> residues;  ///< One for each letter
  /// For each letter, the component code in the file: "ALA", "MSE".
  std::vector<std::string> components;
  /// For each letter, the author's number and insertion code, "52A". Empty where there are no
  /// atoms.
  std::vector<std::string> numbers;
  /// For each letter, its place along the chain, from 0. It counts up by one, except that it jumps
  /// over a break whose residues the file does not name.
  std::vector<int32_t> residue_index;
  /// For each letter, the B-factor of its alpha carbon in Å², or 0 if it has none. Predicted models
  /// keep pLDDT here. Empty in a chain that was not read from a file.
  std::vector<float> b_factors;
  std::string entity;  ///< mmCIF's id for the molecule that this is a copy of; empty from PDB

  /// The number of residues that have an alpha carbon.
  int64_t resolved_residues() const;
};

struct Structure {
  std::vector<Chain> chains;  ///< The protein chains of the first model
  float resolution = 0;       ///< Å; 0 if the file gives none
  std::string release_date;   ///< "1999-04-08"; empty if the file gives none
};

/// Reads mmCIF or PDB, plain or gzipped.
Structure read_structure(const Path& path);

}  // namespace pleat::bio
