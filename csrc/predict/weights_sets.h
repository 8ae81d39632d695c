#pragma once

#include "predict/result_folder.h"
#include "predict/targets.h"

namespace pleat {

/// One call of a model, which gives one structure or several.
using Sampler = std::function<std::vector<Candidate>(const TargetInput& input, int64_t seed)>;

/// What is known of a set of weights while it is not in memory.
struct Abilities {
  bool takes_complexes = false;
  int64_t templates = 0;  ///< The most that it reads
  bool takes_molecules = false;
  Path dictionary;  ///< Of components, if it has one
};

struct LoadedWeights {
  Provenance provenance;  ///< With kWeightsKey, and without the seed
  Abilities abilities;
  Sampler sampler;  ///< Owns the model
};

/// A job's sets of weights, of which one at most is in memory.
class WeightsSets {
 public:
  using Loader = std::function<LoadedWeights(const Path&)>;

  /// Checks each set by loading it, in such an order that the first stays loaded.
  WeightsSets(std::span<const Path> files, Loader loader);

  std::span<const Origin> origins() const { return origins_; }
  std::span<const Abilities> abilities() const { return abilities_; }

  /// Valid until another set is asked for. It is an InputError if the set is no longer the same.
  const Sampler& load(size_t set);

 private:
  LoadedWeights& replace_loaded(size_t set);

  Loader loader_;
  std::vector<Origin> origins_;
  std::vector<Abilities> abilities_;
  size_t loaded_set_ = 0;
  LoadedWeights loaded_;
};

}  // namespace pleat
