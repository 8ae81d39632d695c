#include "bio/residues.h"

#include "bio/placement.h"
#include "bio/table.h"

namespace pleat::bio {
namespace {

constexpr std::string_view kAtomTable =
#include "tables/atoms.txt.inc"
    ;

enum Group { kBackbone, kPreOmega, kPhi, kPsi, kChi1 };
constexpr std::array<std::string_view, kRigidGroups> kGroupNames{
    "backbone", "pre-omega", "phi", "psi", "chi1", "chi2", "chi3", "chi4"};

/// Bondi 1964. An atom's name starts with its element.
float van_der_waals_radius(std::string_view atom) {
  constexpr std::string_view kElements = "CNOS";
  constexpr std::array kRadii{1.7F, 1.55F, 1.52F, 1.8F};
  return kRadii.at(kElements.find(atom[0]));
}

Frame frame_from_axes(const Point& origin, const Point& axis, const Point& in_plane) {
  const gemmi::Mat33 rotation = frame_at(origin, axis, in_plane).mat;
  const auto row = [&](int index) { return to_floats(rotation.row_copy(index)); };
  return {{row(0), row(1), row(2)}, to_floats(origin)};
}

void add_atom(Residue& residue, const table::Row& row) {
  const auto slot = static_cast<int>(residue.atoms.size());
  const int twin = row.size() > 5 ? residue.atom14_slot(row[5]) : slot;
  residue.atoms.push_back({
      .name = std::string(row[0]),
      .atom37 = atom37_slot(row[0]),
      .rigid_group = static_cast<int>(std::ranges::find(kGroupNames, row[1]) - kGroupNames.begin()),
      .position = to_floats({table::number(row[2]), table::number(row[3]), table::number(row[4])}),
      .radius = van_der_waals_radius(row[0]),
      .equivalent = twin,
  });
  residue.atoms[twin].equivalent = slot;
}

/// Each chi angle is four atoms in a row on the path N, CA, CB, first atom of chi 1, of chi 2...
void add_chi_atoms(Residue& residue) {
  std::array<int, 4> last{0, kN, kCA, kCB};
  for (const Atom& atom : residue.atoms) {
    if (atom.rigid_group == kChi1 + std::ssize(residue.chi_atoms)) {
      last = {last[1], last[2], last[3], atom.atom37};
      residue.chi_atoms.push_back(last);
    }
  }
}

/// A group's x axis is the bond that it turns about, and its origin that bond's far atom.
void add_default_frames(Residue& residue) {
  const auto at = [&](int atom37) {
    const Vec3& position = residue.atoms[residue.atom14_slot(kAtomNames[atom37])].position;
    return gemmi::Vec3(position[0], position[1], position[2]);
  };
  auto& frames = residue.default_frames;
  frames[kBackbone] = frames[kPreOmega] = frame_from_axes({0, 0, 0}, {1, 0, 0}, {0, 1, 0});
  // CA is the origin of the backbone's frame.
  frames[kPhi] = frame_from_axes(at(kN), at(kN), at(kC));
  frames[kPsi] = frame_from_axes(at(kC), at(kC), -at(kN));
  for (size_t chi = 0; chi < residue.chi_atoms.size(); ++chi) {
    const gemmi::Vec3 pivot = at(residue.chi_atoms[chi][2]);
    frames[kChi1 + chi] = frame_from_axes(pivot, pivot, chi == 0 ? at(kN) : gemmi::Vec3(-1, 0, 0));
  }
}

std::vector<Residue> read_residues() {
  std::vector<Residue> residues;
  for (const table::Row& row : table::rows(kAtomTable)) {
    if (row.size() == 1) {
      residues.push_back({.name = std::string(row[0])});
    } else {
      add_atom(residues.back(), row);
    }
  }
  for (Residue& residue : residues) {
    add_chi_atoms(residue);
    add_default_frames(residue);
  }
  residues.push_back({.name = "UNK"});
  return residues;
}

}  // namespace

int Residue::atom14_slot(std::string_view atom) const {
  return static_cast<int>(std::ranges::find(atoms, atom, &Atom::name) - atoms.begin());
}

const Residue& residue(Token type) {
  static const std::vector<Residue> residues = read_residues();
  return residues.at(type);
}

std::vector<Token> residue_types(std::string_view sequence) {
  std::vector<Token> types(sequence.size());
  std::ranges::transform(sequence, types.begin(), [](char letter) {
    return static_cast<Token>(std::min<size_t>(kLetters.find(letter), kUnknown));
  });
  return types;
}

}  // namespace pleat::bio
