#include "relax/hydrogens.h"

namespace pleat::relax {
namespace {

constexpr double kTetrahedral = 1.9106;  ///< Radians
constexpr double kThirdOfATurn = 2 * std::numbers::pi / 3;

std::vector<int> heavy_neighbours(const Molecule& molecule, int atom) {
  std::vector<int> heavy = molecule[atom].bonded;
  std::erase_if(heavy, [&](int other) { return molecule[other].is_hydrogen(); });
  return heavy;
}

/// The directions of the hydrogens on an atom that has a single heavy `neighbour`.
std::vector<Point> around_one_bond(const Molecule& molecule, int parent, int neighbour) {
  std::vector<int> beyond = heavy_neighbours(molecule, neighbour);
  std::erase(beyond, parent);
  const Point& centre = molecule[parent].position;
  const auto direction = [&](double angle, double torsion) {
    return bio::continue_path(molecule[beyond.front()].position, molecule[neighbour].position,
                              centre, bio::bent_bond(1, std::numbers::pi - angle), torsion) -
           centre;
  };
  const AtomType& type = *molecule[parent].type;
  if (type.element == 'N' && type.atom_class != "N3") {  // Amides and guanidinium are planar.
    return {direction(kThirdOfATurn, 0), direction(kThirdOfATurn, bio::kTrans)};
  }
  return {direction(kTetrahedral, bio::kTrans),
          direction(kTetrahedral, bio::kTrans + kThirdOfATurn),
          direction(kTetrahedral, bio::kTrans - kThirdOfATurn)};
}

/// At least as many directions as `parent` has hydrogens, in the order of their names.
std::vector<Point> free_directions(const Molecule& molecule, int parent) {
  const std::vector<int> heavy = heavy_neighbours(molecule, parent);
  if (heavy.size() == 1) {
    return around_one_bond(molecule, parent, heavy[0]);
  }
  std::vector<Point> bonds;
  Point away;
  for (const int other : heavy) {
    bonds.push_back((molecule[other].position - molecule[parent].position).normalized());
    away -= bonds.back();
  }
  away = away.normalized();
  if (molecule[parent].bonded.size() == heavy.size() + 1) {
    return {away};
  }
  // Names go round the bond from the atom before, which for proline's CD is CG, and not N.
  const double hand = heavy[1] < parent ? -1 : 1;
  const Point along = std::cos(kTetrahedral / 2) * away;
  const Point across = hand * std::sin(kTetrahedral / 2) * bonds[0].cross(bonds[1]).normalized();
  return {along - across, along + across};
}

}  // namespace

void place_hydrogens(Molecule& molecule) {
  for (int parent = 0; parent < std::ssize(molecule); ++parent) {
    std::vector<int> hydrogens = molecule[parent].bonded;
    std::erase_if(hydrogens, [&](int other) { return !molecule[other].is_hydrogen(); });
    if (hydrogens.empty()) {
      continue;
    }
    const std::vector<Point> directions = free_directions(molecule, parent);
    for (size_t i = 0; i < hydrogens.size(); ++i) {
      molecule[hydrogens[i]].position = molecule[parent].position + directions.at(i);
    }
  }
  set_hydrogen_bond_lengths(molecule);
}

void set_hydrogen_bond_lengths(Molecule& molecule) {
  for (Atom& atom : molecule) {
    if (atom.is_hydrogen()) {
      const Atom& parent = molecule[atom.bonded.front()];
      const Spring bond = amber99sb().bonds.at({atom.type->atom_class, parent.type->atom_class});
      atom.position =
          parent.position +
          (atom.position - parent.position).changed_magnitude(kAngstromsPerNanometre * bond.rest);
    }
  }
}

}  // namespace pleat::relax
