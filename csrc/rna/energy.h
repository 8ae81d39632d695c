#pragma once

#include <vector>

#include "rna/parameters.h"
#include "rna/structure.h"

namespace pleat::rna {

struct Term {
  int index;
  double count;
};

/// A sparse vector. An index may occur more than once.
using Terms = std::vector<Term>;

/// A sum, for Loops, that lists its terms.
struct TermList {
  Terms* terms;

  void add(int entry, double count = 1) const { terms->push_back({entry, count}); }
  void add_if(bool condition, int entry) const {
    if (condition) {
      add(entry);
    }
  }
};

/// The feature counts c(x, y): how often a nested structure uses each entry of the tables.
Terms count_features(const Sequence& sequence, const Structure& structure, const Model& model);

/// The free energy of a nested structure in kcal/mol; infinite if one of its loops cannot form.
double free_energy(const Sequence& sequence, const Structure& structure, const Model& model);

}  // namespace pleat::rna
