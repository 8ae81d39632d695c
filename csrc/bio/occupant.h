#pragma once

#include <optional>

#include "bio/structure.h"

namespace gemmi {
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
};

/// The letter of a force field's name for an amino acid, such as HID.
std::optional<char> alias_letter(const std::string& component);

/// The letter of an amino acid, or of the one that it modifies. Nothing for other components.
std::optional<char> parent_letter(const gemmi::Structure& structure, const std::string& component);

/// Takes each atom from the most occupied conformer that has it, and the first of equals.
Occupant read_occupant(const gemmi::Residue& residue, char letter);

}  // namespace pleat::bio
