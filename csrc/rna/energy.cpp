#include "rna/energy.h"

#include <limits>

#include "rna/loops.h"

namespace pleat::rna {
namespace {

/// What lies directly in one loop.
struct Loop {
  std::vector<int> stems;  ///< Where each inner pair opens
  int unpaired = 0;
  bool has_nick = false;
};

/// The loop inside (i, j); (-1, length) gives the exterior loop.
Loop loop_inside(int i, int j, const Structure& structure, int nick) {
  Loop loop;
  for (int k = i + 1; k <= j; ++k) {
    loop.has_nick |= k == nick;
    if (k < j && structure[k] == kUnpaired) {
      ++loop.unpaired;
    } else if (k < j) {
      loop.stems.push_back(k);
      k = structure[k];
    }
  }
  return loop;
}

}  // namespace

Terms count_features(const Sequence& sequence, const Structure& structure, const Model& model) {
  const Loops loops(sequence, model);
  Terms terms;
  const TermList sum{&terms};
  for (const int k : loop_inside(-1, sequence.size(), structure, sequence.nick).stems) {
    loops.exterior_stem(k, structure[k], sum);
  }
  for (int i = 0; i < sequence.size(); ++i) {
    const int j = structure[i];
    if (j < i) {
      continue;
    }
    const Loop loop = loop_inside(i, j, structure, sequence.nick);
    if (loop.has_nick) {
      sum.add(kDuplexInitiation);
      loops.exterior_stem(j, i, sum);
      for (const int k : loop.stems) {
        loops.exterior_stem(k, structure[k], sum);
      }
    } else if (loop.stems.empty()) {
      loops.hairpin(i, j, sum);
    } else if (loop.stems.size() == 1) {
      const int k = loop.stems.front();
      loops.interior(i, j, {k - i - 1, j - structure[k] - 1}, sum);
    } else {
      sum.add(kMultiUnpaired, loop.unpaired);
      loops.multi_closure(i, j, sum);
      for (const int k : loop.stems) {
        loops.multi_stem(k, structure[k], sum);
      }
    }
  }
  return terms;
}

double free_energy(const Sequence& sequence, const Structure& structure, const Model& model) {
  double total = 0;
  for (const auto [entry, count] : count_features(sequence, structure, model)) {
    const double term = model.parameters.values[entry] * count;
    if (term >= kForbidden) {
      return std::numeric_limits<double>::infinity();
    }
    total += std::trunc(term);  // As ViennaRNA does to the logarithm of a long loop.
  }
  return total / kPerKcal;
}

}  // namespace pleat::rna
