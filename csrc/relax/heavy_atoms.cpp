#include "relax/heavy_atoms.h"

#include <optional>

#include "bio/placement.h"
#include "relax/gaps.h"

namespace pleat::relax {
namespace {

using namespace bio;

constexpr int kFirstChiGroup = kRigidGroups - kChiAngles;
constexpr int kOXT = atom37_slot("OXT");
constexpr float kContact = 3.5;  ///< Å

Point at(const ResidueAtoms& atoms, int64_t slot) { return to_point(atoms.positions[slot]); }

void add_if_missing(ResidueAtoms& atoms, int64_t slot, const Point& position) {
  if (!atoms.present[slot]) {
    atoms.positions[slot] = to_floats(position);
    atoms.present.set(slot);
  }
}

/// O lies opposite the next residue's N or else, at the end of a chain, opposite OXT.
void complete_backbone(Chain& chain, size_t i, const Residue& type, bool is_last) {
  ResidueAtoms& atoms = chain.residues[i];
  const Point ca = at(atoms, kCA);
  const Point c = at(atoms, kC);
  const auto ideal = [&](const char* name) {
    return to_point(type.atoms[type.atom14_slot(name)].position);
  };
  const auto opposite = [&](const Point& other) {
    return continue_path(other, ca, c, ideal("O"), kTrans);
  };
  add_if_missing(
      atoms, kO,
      opposite(is_bonded_to_next(chain, i) ? at(chain.residues[i + 1], kN)
                                           : at(atoms, atoms.present[kOXT] ? kOXT : int{kN})));
  if (is_last) {
    add_if_missing(atoms, kOXT, opposite(at(atoms, kO)));
  }
  if (type.name != "GLY") {
    add_if_missing(atoms, kCB, frame_at(ca, c - ca, at(atoms, kN) - ca).apply(ideal("CB")));
  }
}

/// The angle as any atom of its rigid group shows it: threonine's CG2 fixes where OG1 must be.
std::optional<double> chi_degrees(const ResidueAtoms& atoms, const Residue& type, size_t chi) {
  const auto [a, b, c, d] = type.chi_atoms[chi];
  for (const Atom& atom : type.atoms) {
    if (atom.rigid_group == kFirstChiGroup + static_cast<int>(chi) && atoms.present[atom.atom37]) {
      const double torsion =
          torsion_angle(at(atoms, a), at(atoms, b), at(atoms, c), at(atoms, atom.atom37));
      return gemmi::deg(torsion - std::atan2(atom.position[2], atom.position[1]));
    }
  }
  return std::nullopt;
}

/// In degrees: the angle that the atoms have, or else those that are worth a try.
std::vector<double> possible_angles(const ResidueAtoms& atoms, const Residue& type, size_t chi) {
  if (const std::optional<double> degrees = chi_degrees(atoms, type, chi)) {
    return {*degrees};
  }
  if (type.name == "PRO") {  // The ring closes, in either pucker, where chi 2 is -1.4 chi 1.
    return {chi == 0 ? 25 : -1.4 * chi_degrees(atoms, type, 0).value()};
  }
  const auto in_group = std::ranges::count(type.atoms, kFirstChiGroup + chi, &Atom::rigid_group);
  const bool is_planar = chi > 0 && in_group > 1 && type.name != "LEU";
  return is_planar ? std::vector{90., -90., 0., 180.} : std::vector{-60., 180., 60.};
}

/// Every way to complete the side chain from chi angle `chi` on.
void add_rotamers(std::vector<ResidueAtoms>& rotamers, const ResidueAtoms& atoms,
                  const Residue& type, size_t chi) {
  if (chi == type.chi_atoms.size()) {
    rotamers.push_back(atoms);
    return;
  }
  const auto [a, b, c, d] = type.chi_atoms[chi];
  for (const double degrees : possible_angles(atoms, type, chi)) {
    ResidueAtoms longer = atoms;
    for (const Atom& atom : type.atoms) {
      if (atom.rigid_group == kFirstChiGroup + static_cast<int>(chi)) {
        add_if_missing(longer, atom.atom37,
                       continue_path(at(atoms, a), at(atoms, b), at(atoms, c),
                                     to_point(atom.position), gemmi::rad(degrees)));
      }
    }
    add_rotamers(rotamers, longer, type, chi + 1);
  }
}

/// The atoms of other residues that the side chain of `own` could touch.
std::vector<Vec3> surroundings(const Structure& structure, const ResidueAtoms& own) {
  constexpr float kReach = 7.5F + kContact;  // Arginine's tip is 7.5 Å from its CA at most.
  std::vector<Vec3> near;
  for (const Chain& chain : structure.chains) {
    for (const ResidueAtoms& other : chain.residues) {
      for (int64_t slot = 0; slot < kAtom37 && &other != &own; ++slot) {
        if (other.present[slot] && distance(other.positions[slot], own.positions[kCA]) < kReach) {
          near.push_back(other.positions[slot]);
        }
      }
    }
  }
  return near;
}

void complete_side_chain(const Structure& structure, ResidueAtoms& atoms, const Residue& type) {
  std::vector<ResidueAtoms> rotamers;
  add_rotamers(rotamers, atoms, type, 0);
  const std::vector<Vec3> near =
      rotamers.size() > 1 ? surroundings(structure, atoms) : std::vector<Vec3>();
  atoms = std::ranges::min(rotamers, {}, [&](const ResidueAtoms& rotamer) {
    double crowding = 0;
    for (const Atom& atom : type.atoms) {
      for (const Vec3& other : near) {
        const float overlap = kContact - distance(rotamer.positions[atom.atom37], other);
        crowding += overlap > 0 ? overlap * overlap : 0;
      }
    }
    return crowding;
  });
}

}  // namespace

void complete_heavy_atoms(Structure& structure) {
  for (Chain& chain : structure.chains) {
    const std::vector<Token> types = residue_types(chain.sequence);
    bool is_last = true;
    for (size_t i = types.size(); i-- > 0;) {
      if (chain.residues[i].present.any()) {
        complete_backbone(chain, i, residue(types[i]), std::exchange(is_last, false));
        complete_side_chain(structure, chain.residues[i], residue(types[i]));
      }
    }
  }
}

}  // namespace pleat::relax
