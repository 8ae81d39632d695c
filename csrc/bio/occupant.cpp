#include "bio/occupant.h"

#include <cctype>
#include <map>

#include <gemmi/model.hpp>
#include <gemmi/resinfo.hpp>

#include "bio/table.h"

namespace pleat::bio {
namespace {

constexpr std::string_view kAliasTable =
#include "tables/aliases.txt.inc"
    ;

/// The atom37 slot of an atom, under the PDB's name or a force field's.
int slot_of(std::string_view atom, char letter) {
  if (letter == 'M' && atom == "SE") {
    return atom37_slot("SD");
  }
  if (letter == 'I' && atom == "CD") {
    return atom37_slot("CD1");
  }
  if (atom == "OT1" || atom == "OC1") {
    return kO;
  }
  return atom37_slot(atom == "OT2" || atom == "OC2" ? "OXT" : atom);
}

/// By convention NH1 is the nitrogen nearer CD.
void order_arginine(ResidueAtoms& atoms) {
  constexpr int kCD = atom37_slot("CD");
  constexpr int kNH1 = atom37_slot("NH1");
  constexpr int kNH2 = atom37_slot("NH2");
  auto& at = atoms.positions;
  if (atoms.present[kCD] && atoms.present[kNH1] && atoms.present[kNH2] &&
      distance(at[kNH1], at[kCD]) > distance(at[kNH2], at[kCD])) {
    std::swap(at[kNH1], at[kNH2]);
  }
}

}  // namespace

std::optional<char> alias_letter(const std::string& component) {
  static const std::vector<table::Row> aliases = table::rows(kAliasTable);
  for (const table::Row& row : aliases) {
    if (std::count(row.begin() + 1, row.end(), component) > 0) {
      return row[0][0];
    }
  }
  return std::nullopt;
}

std::optional<char> parent_letter(const gemmi::Structure& structure, const std::string& component) {
  const gemmi::ResidueInfo* info = &gemmi::find_tabulated_residue(component);
  if (!info->is_amino_acid() || !info->is_standard()) {
    for (const gemmi::ModRes& modified : structure.mod_residues) {
      const gemmi::ResidueInfo& parent = gemmi::find_tabulated_residue(modified.parent_comp_id);
      if (modified.res_id.name == component && parent.is_amino_acid()) {
        return parent.fasta_code();
      }
    }
    if (const std::optional<char> letter = alias_letter(component)) {
      return letter;
    }
  }
  if (!info->is_amino_acid()) {
    return std::nullopt;
  }
  return info->one_letter_code == ' ' ? 'X'
                                      : static_cast<char>(std::toupper(info->one_letter_code));
}

Occupant read_occupant(const gemmi::Residue& residue, char letter) {
  std::map<char, float> conformer_occupancy;
  for (const gemmi::Atom& atom : residue.atoms) {
    conformer_occupancy[atom.altloc] = std::max(conformer_occupancy[atom.altloc], atom.occ);
  }
  Occupant occupant{residue.name, letter, residue.atoms.back().occ};
  std::array<float, kAtom37> occupancy{};
  for (const gemmi::Atom& atom : residue.atoms) {
    const int slot = slot_of(atom.name, letter);
    const float share = conformer_occupancy[atom.altloc];
    if (slot < kAtom37 && (!occupant.atoms.present[slot] || share > occupancy[slot])) {
      occupancy[slot] = share;
      occupant.atoms.present.set(slot);
      occupant.atoms.positions[slot] = {static_cast<float>(atom.pos.x),
                                        static_cast<float>(atom.pos.y),
                                        static_cast<float>(atom.pos.z)};
      if (slot == kCA) {
        occupant.b_factor = atom.b_iso;
      }
    }
  }
  if (letter == 'R') {
    order_arginine(occupant.atoms);
  }
  return occupant;
}

}  // namespace pleat::bio
