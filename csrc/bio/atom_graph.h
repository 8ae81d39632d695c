#pragma once

#include "bio/residues.h"

/// Molecules as graphs of atoms, and their symmetries.
namespace pleat::bio {

using Bond = std::array<int, 2>;  ///< Places in a list of atoms

/// For each atom, the one that it corresponds to.
using Permutation = std::vector<int>;

/// As in AlphaFold 3. Few ligands have more: inositol hexakisphosphate has 559,872.
inline constexpr size_t kMostSymmetries = 1000;

/// Bond orders are ignored, so that the oxygens of a carboxylate or a phosphate are alike.
struct AtomGraph {
  std::vector<uint64_t> labels;  ///< For each atom; only atoms of one label, its element, are alike
  std::vector<Bond> bonds;

  std::vector<std::vector<int>> neighbors() const;
  /// Makes an atom unlike any other.
  void pin(int atom);
  /// For each atom, a colour that it shares with all that a symmetry can put in its place.
  std::vector<uint64_t> colors() const;
};

/// Up to `most` ways to lay the atoms of `from` on those of `to` that keep labels and bonds.
std::vector<Permutation> isomorphisms(const AtomGraph& from, const AtomGraph& to,
                                      size_t most = kMostSymmetries);

/// The isomorphisms of a graph with itself. The identity comes first.
inline std::vector<Permutation> symmetries(const AtomGraph& graph) {
  return isomorphisms(graph, graph);
}

/// Whether two atoms are as near as their covalent radii allow.
bool is_bond_length(int first_element, int second_element, float length);

/// The bonds that the positions of `atoms` show.
std::vector<Bond> bonds_by_distance(const auto& atoms) {
  std::vector<Bond> bonds;
  for (int i = 0; i < std::ssize(atoms); ++i) {
    for (int j = 0; j < i; ++j) {
      if (is_bond_length(atoms[i].element, atoms[j].element,
                         distance(atoms[i].position, atoms[j].position))) {
        bonds.push_back({j, i});
      }
    }
  }
  return bonds;
}

}  // namespace pleat::bio
