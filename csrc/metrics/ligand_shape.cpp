#include "metrics/ligand_shape.h"

#include <numeric>
#include <utility>

#include "base/random.h"
#include "metrics/atoms.h"

namespace pleat::metrics {
namespace {

constexpr size_t kMostTerminals = 4;  ///< Folded into one atom

std::vector<bio::NamedAtom> atoms_of(const bio::Molecule& ligand) {
  std::vector<bio::NamedAtom> atoms;
  for (const bio::Monomer& residue : ligand.residues) {
    atoms.insert(atoms.end(), residue.atoms.begin(), residue.atoms.end());
  }
  return atoms;
}

bio::AtomGraph graph_of(std::span<const bio::NamedAtom> atoms) {
  bio::AtomGraph graph{.bonds = bio::bonds_by_distance(atoms)};
  std::ranges::transform(atoms, std::back_inserter(graph.labels), &bio::NamedAtom::element);
  return graph;
}

/// The order of `to` with the least sum of `cost(from[i], to[i])`.
std::vector<int> cheapest_order(std::span<const int> from, std::vector<int> to, const auto& cost) {
  std::ranges::sort(to);
  std::pair<double, std::vector<int>> best{INFINITY, to};
  do {
    const double sum =
        std::inner_product(from.begin(), from.end(), to.begin(), 0.0, std::plus(), cost);
    if (sum < best.first) {
      best = {sum, to};
    }
  } while (std::ranges::next_permutation(to).found);
  return best.second;
}

}  // namespace

FoldedGraph::FoldedGraph(const bio::AtomGraph& whole) {
  const std::vector<std::vector<int>> neighbors = whole.neighbors();
  const auto is_end = [&](int atom) { return neighbors[atom].size() == 1; };
  const auto is_folded = [&](int atom) {
    return is_end(atom) && !is_end(neighbors[atom][0]) &&
           std::cmp_less_equal(std::ranges::count_if(neighbors[neighbors[atom][0]], is_end),
                               kMostTerminals);
  };
  std::vector<int> in_core(neighbors.size());
  for (int atom = 0; atom < std::ssize(neighbors); ++atom) {
    if (is_folded(atom)) {
      continue;
    }
    in_core[atom] = static_cast<int>(atoms.size());
    atoms.push_back(atom);
    std::ranges::copy_if(neighbors[atom], std::back_inserter(terminals.emplace_back()), is_folded);
    uint64_t& label = core.labels.emplace_back(whole.labels[atom]);
    for (const int terminal : terminals.back()) {
      label += Seed::mix(whole.labels[terminal]);
    }
  }
  for (const auto [first, second] : whole.bonds) {
    if (!is_folded(first) && !is_folded(second)) {
      core.bonds.push_back({in_core[first], in_core[second]});
    }
  }
}

LigandShape::LigandShape(const bio::Molecule& ligand)
    : components(ligand.components()),
      atoms(atoms_of(ligand)),
      graph(graph_of(atoms)),
      folded(graph) {
  for (const bio::Monomer& residue : ligand.residues) {
    for (const bio::NamedAtom& atom : residue.atoms) {
      names.emplace_back(residue.index, atom.name);
    }
  }
  std::vector<bio::Vec3> points;
  std::ranges::transform(atoms, std::back_inserter(points), &bio::NamedAtom::position);
  bounds = bounding_sphere(points);
}

AtomMatches::AtomMatches(const LigandShape& model, const LigandShape& native)
    : model_(model), native_(native), in_native_(native.atoms.size()) {
  std::iota(in_native_.begin(), in_native_.end(), 0);
  if (model.atoms.size() == native.atoms.size() && !native.atoms.empty()) {
    maps_ = bio::isomorphisms(native.folded.core, model.folded.core);
  }
  if (maps_.empty() && model.components == native.components && !native.atoms.empty()) {
    match_by_name();
  }
}

void AtomMatches::match_by_name() {
  std::vector<int> in_model;
  in_native_.assign(model_.atoms.size(), kUnresolved);
  for (int atom = 0; atom < std::ssize(native_.atoms); ++atom) {
    const auto found = std::ranges::find(model_.names, native_.names[atom]);
    if (found == model_.names.end()) {
      return;
    }
    in_model.push_back(static_cast<int>(found - model_.names.begin()));
    in_native_[in_model.back()] = atom;
  }
  bio::AtomGraph graph = model_.graph;
  std::erase_if(graph.bonds, [&](const bio::Bond& bond) {
    return in_native_[bond[0]] != kUnresolved && in_native_[bond[1]] != kUnresolved;
  });
  for (const auto [first, second] : native_.graph.bonds) {
    graph.bonds.push_back({in_model[first], in_model[second]});
  }
  maps_ = bio::symmetries(repaired_.emplace(graph).core);
}

AtomMatches::Best AtomMatches::best(const Motion& motion) const {
  const FoldedGraph& from = repaired_ ? *repaired_ : native_.folded;
  const FoldedGraph& to = repaired_ ? *repaired_ : model_.folded;
  const std::vector<uint64_t>& elements = (repaired_ ? model_ : native_).graph.labels;
  std::vector<bio::Vec3> moved;
  std::ranges::transform(model_.atoms, std::back_inserter(moved), motion,
                         &bio::NamedAtom::position);
  const auto cost = [&](int atom, int image) -> double {
    if (elements[atom] != model_.graph.labels[image]) {
      return INFINITY;
    }
    const int seen = in_native_[atom];
    return seen == kUnresolved ? 0 : squared_distance(native_.atoms[seen].position, moved[image]);
  };

  Best best;
  std::vector<int> atoms(native_.atoms.size());
  for (const bio::Permutation& map : maps_) {
    double sum = 0;
    const auto pair = [&](int atom, int image) {
      sum += cost(atom, image);
      if (in_native_[atom] != kUnresolved) {
        atoms[in_native_[atom]] = image;
      }
    };
    for (size_t i = 0; i < map.size(); ++i) {
      pair(from.atoms[i], to.atoms[map[i]]);
      const std::vector<int> images = cheapest_order(from.terminals[i], to.terminals[map[i]], cost);
      for (size_t k = 0; k < images.size(); ++k) {
        pair(from.terminals[i][k], images[k]);
      }
    }
    if (const double rmsd = std::sqrt(sum / static_cast<double>(atoms.size())); rmsd < best.rmsd) {
      best = {rmsd, atoms};
    }
  }
  return best;
}

}  // namespace pleat::metrics
