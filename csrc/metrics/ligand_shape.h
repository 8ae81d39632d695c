#pragma once

#include <optional>

#include "bio/assembly.h"
#include "bio/atom_graph.h"
#include "metrics/neighbors.h"
#include "metrics/superposition.h"

/// Which atom of one ligand stands for which of another.
namespace pleat::metrics {

/// A graph whose terminal atoms are folded into their neighbours' labels. Each such group is best
/// ordered on its own, which spares listing the products of their permutations.
struct FoldedGraph {
  explicit FoldedGraph(const bio::AtomGraph& whole);

  bio::AtomGraph core;
  std::vector<int> atoms;                   ///< For each of the core's, its place in the whole
  std::vector<std::vector<int>> terminals;  ///< Likewise, those bonded to it
};

/// A ligand's atoms, and the bonds that their distances show.
struct LigandShape {
  explicit LigandShape(const bio::Molecule& ligand);

  std::string components;
  std::vector<bio::NamedAtom> atoms;
  std::vector<std::pair<int, std::string>> names;  ///< Each atom's residue and name
  bio::AtomGraph graph;
  FoldedGraph folded;
  Sphere bounds;
};

/// The ways in which a model's ligand can stand for the native's. Their bonds decide. If those
/// differ, as in a distorted model or a partly resolved native, the two must have the same
/// components, and atoms correspond by name and then by the symmetries of the native's bonds.
class AtomMatches {
 public:
  AtomMatches(const LigandShape& model, const LigandShape& native);

  bool empty() const { return maps_.empty(); }

  struct Best {
    double rmsd = INFINITY;  ///< Å
    std::vector<int> atoms;  ///< For each of the native's, the model's
  };
  /// The way that is nearest once the model has moved.
  Best best(const Motion& motion) const;

 private:
  static constexpr int kUnresolved = -1;

  void match_by_name();

  const LigandShape& model_;
  const LigandShape& native_;
  /// The model's atoms with the native's bonds, if they are matched by name.
  std::optional<FoldedGraph> repaired_;
  std::vector<int> in_native_;  ///< For each atom of the graph that is mapped, or kUnresolved
  std::vector<bio::Permutation> maps_;  ///< From its core to the model's
};

}  // namespace pleat::metrics
