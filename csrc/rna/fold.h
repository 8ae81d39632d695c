#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rna/records.h"
#include "rna/semiring.h"

/// Folding of single strands, with lonely pairs allowed and interior loops up to kLargestLoop.
namespace pleat::rna {

inline constexpr int kLongestSequence = 10'000;

/// Throws an InputError for the first record that has two strands or is too long.
void require_foldable(std::span<const Record> records);

/// As threads_that_fit, for threads that may each hold the tables of the longest record.
int64_t folding_threads(int64_t threads, std::span<const Record> records, bool with_ensemble);

/// A loss against a known structure, in kcal/mol. Folding with it finds the structures that are
/// both stable and wrong (loss-augmented inference).
struct Margin {
  const Structure* known = nullptr;
  double false_pair = 0;   ///< For each pair that is not in the known structure
  double missed_pair = 0;  ///< For each pair of the known structure that is left out

  double loss(const Structure& structure) const;
};

struct Folding {
  Structure structure;
  double energy;  ///< kcal/mol
};

/// The structure with the least free energy, less the margin's loss (Zuker and Stiegler 1981).
Folding fold(const Sequence& sequence, const Weights<MinPlus>& weights, const Margin& margin = {});

struct PairProbability {
  int i;
  int j;
  double probability;
};

struct EnsembleRequest {
  /// Lists the pairs that are more likely than this.
  std::optional<double> pairs_above;
  bool counts = false;
  Margin margin;
};

struct Ensemble {
  double energy;  ///< -RT ln Z in kcal/mol
  std::vector<PairProbability> pairs;
  std::vector<double> counts;  ///< The expected count of each entry of the tables
};

/// The Boltzmann distribution over structures (McCaskill 1990).
Ensemble ensemble(const Sequence& sequence, const Weights<SumProduct<double>>& weights,
                  const EnsembleRequest& request = {});

}  // namespace pleat::rna
