#pragma once

#include <tuple>

#include "bio/structure.h"

/// Molecules of every kind, atom by atom.
namespace pleat::bio {

struct NamedAtom {
  std::string name;
  Vec3 position{};     ///< Å
  int element = 0;     ///< Atomic number
  float b_factor = 0;  ///< Å², or pLDDT
};

/// A residue of a polymer, or one component of a ligand.
struct Monomer {
  std::string component;  ///< Its code in the dictionary; selenomethionine's is MET
  char letter = 'X';      ///< Its own or its parent's; X for a ligand, N for an unknown nucleotide
  int32_t index = 0;      ///< As Chain::residue_index
  std::string number;     ///< The author's, as in Chain::numbers; if empty, index + 1 is written
  std::vector<NamedAtom> atoms;  ///< The resolved ones
  float b_factor = 0;            ///< As Chain::b_factors, or else the mean of its atoms'

  /// Null if there is no such atom.
  const NamedAtom* find(std::string_view name) const;
  float mean_b_factor() const;
};

enum class MoleculeKind : uint8_t { kProtein, kRna, kDna, kLigand };

/// "protein", "rna", "dna" or "ligand".
std::string_view kind_name(MoleculeKind kind);

/// A polymer over its whole sequence, or a ligand. An ion is a ligand, and so is a whole glycan.
struct Molecule {
  std::string id;  ///< Distinct within its assembly
  MoleculeKind kind = MoleculeKind::kProtein;
  int32_t entity = 0;  ///< From 0, in order of appearance; identical molecules share one
  std::vector<Monomer> residues;
  std::string author_id;  ///< The chain that a file lists it under, which others may share

  bool is_polymer() const { return kind != MoleculeKind::kLigand; }
  std::string sequence() const;
  /// The codes of its residues, joined by '-': "NAG-NAG-BMA".
  std::string components() const;
  /// Whether a residue is one of a polymer's 20 amino acids or 8 nucleotides, or UNK, N or DN.
  bool is_standard(const Monomer& residue) const;
  /// The atoms of a polymer's bond from one residue to the next: C and N, or O3' and P.
  std::array<std::string_view, 2> backbone_bond() const;
};

struct AtomAddress {
  int32_t molecule = 0;  ///< Places in Assembly::molecules and Molecule::residues
  int32_t residue = 0;
  std::string atom;

  auto operator<=>(const AtomAddress&) const = default;
};

/// A covalent bond between two residues, one of which is not standard.
struct Link {
  AtomAddress first;
  AtomAddress second;

  auto operator<=>(const Link&) const = default;
};

struct Assembly {
  std::vector<Molecule> molecules;  ///< From a file: proteins, then nucleic acids, then ligands
  std::vector<Link> links;          ///< Without the bonds that polymers' backbones imply
  float resolution = 0;             ///< As in Structure
  std::string release_date;

  const Monomer& residue(const AtomAddress& address) const {
    return molecules[address.molecule].residues[address.residue];
  }
  /// Adds a link, with its ends in order, unless it is known or a backbone implies it.
  void add_link(AtomAddress first, AtomAddress second);
  /// Sets each molecule's entity from its kind, its components and, in a ligand, their links.
  void assign_entities();
};

/// One reading of a file. The structure's chains are the first molecules of the assembly.
struct Entry {
  Structure structure;
  Assembly assembly;
};

/// Reads the heavy atoms of mmCIF or PDB, plain or gzipped, less water and crystallisation aids.
Entry read_entry(const Path& path);
Assembly read_assembly(const Path& path);

/// A chain needs only its `sequence`. One with no id is A, and its atoms get its `b_factors`.
Assembly to_assembly(const Structure& structure);

/// The proteins, in their order, with the atoms that atom37 has slots for.
Structure to_structure(const Assembly& assembly);

/// The standard residue of an upper-case letter in a polymer, or else the unknown one.
std::string standard_component(char letter, MoleculeKind kind);

/// For data/record.h.
inline auto fields(NamedAtom& x) { return std::tie(x.name, x.position, x.element, x.b_factor); }
inline auto fields(Monomer& x) {
  return std::tie(x.component, x.letter, x.index, x.number, x.atoms, x.b_factor);
}
inline auto fields(Molecule& x) {
  return std::tie(x.id, x.kind, x.entity, x.residues, x.author_id);
}
inline auto fields(AtomAddress& x) { return std::tie(x.molecule, x.residue, x.atom); }
inline auto fields(Link& x) { return std::tie(x.first, x.second); }
inline auto fields(Assembly& x) {
  return std::tie(x.molecules, x.links, x.resolution, x.release_date);
}

}  // namespace pleat::bio
