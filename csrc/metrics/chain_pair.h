#pragma once

#include <memory>

#include "metrics/residue_match.h"

/// What in the model stands for what in the native. These types point into both structures.
namespace pleat::metrics {

struct ChainPair {
  const bio::Chain* model;  ///< Null if the model has no chain for the native's
  const bio::Chain* native;
  std::shared_ptr<const ResidueMap> map;  ///< Copies of one chain share it

  /// Of the counterpart of the native's residue `i`, or kUnmatched.
  int place_in_model(size_t i) const { return model != nullptr ? (*map)[i] : kUnmatched; }
  /// That counterpart's atoms; none if there is none.
  const bio::ResidueAtoms& counterpart(size_t i) const;
};

struct ResiduePair {
  const bio::ResidueAtoms* model;  ///< Without atoms if the model lacks the residue
  const bio::ResidueAtoms* native;
  bio::Token model_type = bio::kUnknown;
  bio::Token native_type = bio::kUnknown;
};

/// One for each residue of each native chain, in order.
std::vector<ResiduePair> residue_pairs(std::span<const ChainPair> chains);

/// For each native chain, its pairs with the model's chains that could stand for it, in order.
using Candidates = std::vector<std::vector<ChainPair>>;

/// Chains could stand for each other if their sequences are related and no others are clearly
/// closer. By number they also could if they have the same id, or if each is its file's only one.
/// It is an InputError if no two could.
Candidates candidate_pairs(const bio::Structure& model, const bio::Structure& native, Match match);

}  // namespace pleat::metrics
