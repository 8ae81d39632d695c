#pragma once

#include <optional>

#include "bio/structure.h"

namespace gemmi {
struct Atom;
struct Residue;
struct Structure;
}  // namespace gemmi

/// One residue of a coordinate file, in AlphaFold's names and layout.
namespace pleat::bio {

/// One residue type's atoms at one place in a chain.
struct Occupant {
  std::string component;
  char letter;
  float occupancy;
  ResidueAtoms atoms;
  float b_factor = 0;  ///< The alpha carbon's
  const gemmi::Residue* source = nullptr;
};

/// The letter of a force field's name for an amino acid, such as HID.
std::optional<char> alias_letter(const std::string& component);

/// The letter of an amino acid, or of the one that it modifies. Nothing for other components.
std::optional<char> parent_letter(const gemmi::Structure& structure, const std::string& component);

/// The dictionary's code for a force field's name of a nucleotide, such as DA5. Others stay.
std::string usual_nucleotide(const std::string& component);

/// The letter of a nucleotide, or of the one that it modifies. Nothing for other components.
std::optional<char> nucleotide_letter(const gemmi::Structure& structure,
                                      const std::string& component);

bool has_nucleic_backbone(const gemmi::Residue& residue);

/// The atomic number. Where the file has no element, an ion's is its name, and any other atom's its
/// first letter.
int element_of(const gemmi::Atom& atom, const gemmi::Residue& residue);

/// The atoms of the most occupied conformer first, and equals in the file's order.
std::vector<const gemmi::Atom*> atoms_by_occupancy(const gemmi::Residue& residue);

/// The atom37 slot of an atom, under the PDB's name or a force field's; kAtom37 if it has none.
int slot_of(std::string_view atom, char letter);

/// Takes each atom from the first of atoms_by_occupancy that has its name.
Occupant read_occupant(const gemmi::Residue& residue, char letter);

}  // namespace pleat::bio
