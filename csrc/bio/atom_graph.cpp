#include "bio/atom_graph.h"

#include <utility>

#include <gemmi/elem.hpp>

#include "base/random.h"

namespace pleat::bio {
namespace {

using Neighbors = std::vector<std::vector<int>>;
using Colors = std::vector<uint64_t>;

Colors sorted(Colors colors) {
  std::ranges::sort(colors);
  return colors;
}

int64_t count_distinct(const Colors& colors) {
  Colors ordered = sorted(colors);
  return std::unique(ordered.begin(), ordered.end()) - ordered.begin();
}

/// Colour refinement: hashes its neighbours' colours into each atom's, until no class splits.
Colors refined(Colors colors, const Neighbors& neighbors) {
  Colors next(colors.size());
  for (int64_t before = 0, classes = count_distinct(colors); classes > before;) {
    for (size_t atom = 0; atom < colors.size(); ++atom) {
      uint64_t around = 0;
      for (const int neighbor : neighbors[atom]) {
        around += Seed::mix(colors[neighbor]);
      }
      next[atom] = Seed(colors[atom]).at("around").at(around).value();
    }
    colors.swap(next);
    before = std::exchange(classes, count_distinct(colors));
  }
  return colors;
}

Colors singled_out(Colors colors, size_t atom, const Neighbors& neighbors) {
  colors[atom] = Seed::mix(colors[atom]);
  return refined(std::move(colors), neighbors);
}

/// Individualisation and refinement (McKay and Piperno 2014). Refining after every choice leaves
/// next to no dead ends in a molecule, so the time follows the number of results.
struct Search {
  Neighbors from;
  Neighbors to;
  size_t most;
  std::vector<Permutation> found;

  void extend(const Colors& ours, const Colors& theirs) {
    const Colors palette = sorted(ours);
    if (palette != sorted(theirs)) {
      return;
    }
    const auto shared = std::ranges::adjacent_find(palette);
    if (shared == palette.end()) {
      Permutation& permutation = found.emplace_back();
      for (const uint64_t color : ours) {
        permutation.push_back(static_cast<int>(std::ranges::find(theirs, color) - theirs.begin()));
      }
      return;
    }
    const Colors chosen = singled_out(ours, std::ranges::find(ours, *shared) - ours.begin(), from);
    for (size_t image = 0; image < theirs.size() && found.size() < most; ++image) {
      if (theirs[image] == *shared) {
        extend(chosen, singled_out(theirs, image, to));
      }
    }
  }
};

}  // namespace

std::vector<std::vector<int>> AtomGraph::neighbors() const {
  Neighbors lists(labels.size());
  for (const auto [first, second] : bonds) {
    lists[first].push_back(second);
    lists[second].push_back(first);
  }
  return lists;
}

void AtomGraph::pin(int atom) { labels[atom] = Seed(atom).at("pinned").value(); }

std::vector<uint64_t> AtomGraph::colors() const { return refined(labels, neighbors()); }

std::vector<Permutation> isomorphisms(const AtomGraph& from, const AtomGraph& to, size_t most) {
  Search search{from.neighbors(), to.neighbors(), most};
  search.extend(from.colors(), to.colors());
  return std::move(search.found);
}

bool is_bond_length(int first_element, int second_element, float length) {
  constexpr float kSlack = 0.4F;  // Å
  return length < gemmi::Element(first_element).covalent_r() +
                      gemmi::Element(second_element).covalent_r() + kSlack;
}

}  // namespace pleat::bio
