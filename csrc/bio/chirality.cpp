#include "bio/chirality.h"

#include <set>

#include "bio/placement.h"

namespace pleat::bio {
namespace {

/// The triple product of the directions to three neighbours: 0 in a plane, ±0.77 in a tetrahedron.
double handedness(const Vec3& center, std::span<const Vec3> neighbors) {
  const auto toward = [&](int i) {
    return (to_point(neighbors[i]) - to_point(center)).normalized();
  };
  return toward(0).dot(toward(1).cross(toward(2)));
}

/// Nothing unless the centre and three of its neighbours are resolved.
std::optional<bool> is_right(const Monomer& residue, const Component& component, int center,
                             std::span<const int> neighbors) {
  std::vector<Vec3> ideal;
  std::vector<Vec3> actual;
  for (const int neighbor : neighbors) {
    if (const NamedAtom* atom = residue.find(component.atoms[neighbor].name)) {
      ideal.push_back(component.atoms[neighbor].position);
      actual.push_back(atom->position);
    }
  }
  const NamedAtom* atom = residue.find(component.atoms[center].name);
  if (atom == nullptr || actual.size() < 3) {
    return std::nullopt;
  }
  return handedness(component.atoms[center].position, ideal) * handedness(atom->position, actual) >
         0;
}

}  // namespace

std::vector<int> stereocenters(const Component& component) {
  constexpr double kLeastPyramid = 0.3;
  const AtomGraph graph = component.graph();
  const std::vector<std::vector<int>> neighbors = graph.neighbors();
  std::vector<int> centers;
  for (int atom = 0; atom < std::ssize(component.atoms); ++atom) {
    const gemmi::Element element(component.atoms[atom].element);
    const size_t count = neighbors[atom].size();
    if (count < 3 || count > 4 ||
        (element != gemmi::El::C && element != gemmi::El::P && element != gemmi::El::S)) {
      continue;
    }
    AtomGraph seen_from_atom = graph;
    seen_from_atom.pin(atom);
    const std::vector<uint64_t> colors = seen_from_atom.colors();
    std::set<uint64_t> distinct;
    std::vector<Vec3> around;
    for (const int neighbor : neighbors[atom]) {
      distinct.insert(colors[neighbor]);
      around.push_back(component.atoms[neighbor].position);
    }
    if (distinct.size() == count &&
        std::abs(handedness(component.atoms[atom].position, around)) > kLeastPyramid) {
      centers.push_back(atom);
    }
  }
  return centers;
}

std::optional<double> right_chirality(const Assembly& assembly, const Components& components,
                                      std::optional<MoleculeKind> kind) {
  std::map<std::string, std::vector<int>> centers;
  double right = 0;
  double all = 0;
  for (const Molecule& molecule : assembly.molecules) {
    if (kind && molecule.kind != kind) {
      continue;
    }
    for (const Monomer& residue : molecule.residues) {
      const Component& component = components.at(residue.component);
      if (!centers.contains(residue.component)) {
        centers[residue.component] = stereocenters(component);
      }
      const std::vector<std::vector<int>> neighbors = component.graph().neighbors();
      for (const int center : centers[residue.component]) {
        if (const auto verdict = is_right(residue, component, center, neighbors[center])) {
          right += *verdict ? 1 : 0;
          all += 1;
        }
      }
    }
  }
  return all > 0 ? std::optional(right / all) : std::nullopt;
}

}  // namespace pleat::bio
