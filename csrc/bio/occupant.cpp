#include "bio/occupant.h"

#include <cctype>
#include <map>

#include <gemmi/model.hpp>
#include <gemmi/resinfo.hpp>

#include "bio/placement.h"
#include "bio/table.h"

namespace pleat::bio {
namespace {

constexpr std::string_view kAliasTable =
#include "tables/aliases.txt.inc"
    ;

constexpr std::string_view kNucleotideAliasTable =
#include "tables/nucleotide_aliases.txt.inc"
    ;

/// The first word of the row that has `component` among its others.
std::optional<std::string_view> find_alias(std::span<const table::Row> aliases,
                                           const std::string& component) {
  for (const table::Row& row : aliases) {
    if (std::count(row.begin() + 1, row.end(), component) > 0) {
      return row[0];
    }
  }
  return std::nullopt;
}

char letter_of(const gemmi::ResidueInfo& info) {
  return info.one_letter_code == ' ' ? 'X' : static_cast<char>(std::toupper(info.one_letter_code));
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
  const std::optional<std::string_view> letter = find_alias(aliases, component);
  return letter ? std::optional(letter->front()) : std::nullopt;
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
  return info->is_amino_acid() ? std::optional(letter_of(*info)) : std::nullopt;
}

std::string usual_nucleotide(const std::string& component) {
  static const std::vector<table::Row> aliases = table::rows(kNucleotideAliasTable);
  return std::string(find_alias(aliases, component).value_or(component));
}

std::optional<char> nucleotide_letter(const gemmi::Structure& structure,
                                      const std::string& component) {
  for (const gemmi::ModRes& modified : structure.mod_residues) {
    const gemmi::ResidueInfo& parent = gemmi::find_tabulated_residue(modified.parent_comp_id);
    if (modified.res_id.name == component && parent.is_nucleic_acid()) {
      return letter_of(parent);
    }
  }
  const gemmi::ResidueInfo info = gemmi::find_tabulated_residue(usual_nucleotide(component));
  return info.is_nucleic_acid() ? std::optional(letter_of(info)) : std::nullopt;
}

bool has_nucleic_backbone(const gemmi::Residue& residue) {
  return std::ranges::all_of(std::array{"C3'", "C4'", "C5'"}, [&](const char* name) {
    return residue.find_atom(name, '*') != nullptr;
  });
}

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

int element_of(const gemmi::Atom& atom, const gemmi::Residue& residue) {
  if (atom.element != gemmi::El::X) {
    return atom.element.atomic_number();
  }
  const size_t first = std::min(atom.name.find_first_not_of("0123456789"), atom.name.size());
  return gemmi::Element(atom.name.substr(first, residue.atoms.size() == 1 ? 2 : 1)).atomic_number();
}

std::vector<const gemmi::Atom*> atoms_by_occupancy(const gemmi::Residue& residue) {
  std::vector<const gemmi::Atom*> atoms;
  std::map<char, float> conformer_occupancy;
  for (const gemmi::Atom& atom : residue.atoms) {
    conformer_occupancy[atom.altloc] = std::max(conformer_occupancy[atom.altloc], atom.occ);
    atoms.push_back(&atom);
  }
  if (conformer_occupancy.size() > 1) {
    std::ranges::stable_sort(atoms, std::greater(), [&](const gemmi::Atom* atom) {
      return conformer_occupancy[atom->altloc];
    });
  }
  return atoms;
}

Occupant read_occupant(const gemmi::Residue& residue, char letter) {
  Occupant occupant{residue.name, letter, residue.atoms.back().occ};
  occupant.source = &residue;
  for (const gemmi::Atom* atom : atoms_by_occupancy(residue)) {
    const int slot = slot_of(atom->name, letter);
    if (slot < kAtom37 && !occupant.atoms.present[slot]) {
      occupant.atoms.present.set(slot);
      occupant.atoms.positions[slot] = to_floats(atom->pos);
      if (slot == kCA) {
        occupant.b_factor = atom->b_iso;
      }
    }
  }
  if (letter == 'R') {
    order_arginine(occupant.atoms);
  }
  return occupant;
}

}  // namespace pleat::bio
