#pragma once

#include <optional>

#include "bio/assembly.h"
#include "bio/components.h"

/// An assembly as an all-atom model sees it (Abramson et al. 2024, Supplement 2.6).
namespace pleat::bio {

/// The classes of tokens: the residue types, then A, G, C, U and unknown RNA, then DA, DG, DC, DT
/// and unknown DNA. An atom of a modified residue has its parent's class, and a ligand's kUnknown.
inline constexpr int32_t kFirstRnaClass = kResidueTypes;
inline constexpr int32_t kFirstDnaClass = kFirstRnaClass + 5;
inline constexpr int32_t kTokenClasses = kFirstDnaClass + 5;

/// A standard residue, or one atom of any other. Its atoms are places in Tokens::atoms.
struct ModelToken {
  int32_t molecule;  ///< Places in Assembly::molecules and Molecule::residues
  int32_t residue;
  int32_t type;  ///< Its class
  bool is_atom;  ///< Whether it is an atom of a ligand or of a modified residue
  int32_t first_atom;
  int32_t atom_count;
  int32_t centre;          ///< CA or C1'
  int32_t representative;  ///< CB (glycine's CA), a purine's C4 or a pyrimidine's C2
  /// N, CA, C; or C1', C3', C4'; or an atom between the two nearest in its conformer, unless there
  /// are none or the three are within 25° of a line.
  std::optional<std::array<int32_t, 3>> frame;
};

struct ModelAtom {
  std::string name;
  int32_t element;  ///< Atomic number
  int32_t charge;
  Vec3 conformer;  ///< Å, as in the dictionary: not centred
  int32_t space;   ///< Its residue, counted over all molecules; conformers compare only within one
  int32_t token;
  Vec3 position;  ///< Å; the origin unless it is resolved
  bool is_resolved;
};

/// The ways to rename the atoms of one residue that change nothing, its links included.
struct ResidueSymmetry {
  int32_t first_atom;
  /// Of all the residue's atoms, counted from its first. There are 2 to kMostSymmetries, and the
  /// identity comes first.
  std::vector<Permutation> permutations;
};

/// Tokens and atoms are in the order of molecules and residues.
struct Tokens {
  std::vector<ModelToken> tokens;
  std::vector<ModelAtom> atoms;
  /// Every bond of an atom that is a token: within its residue, along a backbone, and by a link.
  std::vector<Bond> bonds;
  std::vector<ResidueSymmetry> symmetries;
};

/// The components that tokenize needs. `origin` names the assembly in errors.
Components::Wanted wanted_components(const Assembly& assembly, const std::string& origin);

/// Each residue has the atoms of its component, less those that a bond displaces: so the last
/// residue of a protein keeps OXT, and the first of a nucleic acid OP3. It is an InputError, which
/// starts with `origin`, if a link names an atom that its component lacks.
Tokens tokenize(const Assembly& assembly, const Components& components, std::string_view origin);

/// `assembly` with the atoms of its `tokens`, at `positions` and with `plddt` as B-factors.
Assembly with_positions(Assembly assembly, const Tokens& tokens, std::span<const Vec3> positions,
                        std::span<const float> plddt);

}  // namespace pleat::bio
