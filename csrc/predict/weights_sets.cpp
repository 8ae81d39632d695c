#include "predict/weights_sets.h"

#include "base/error.h"

namespace pleat {

WeightsSets::WeightsSets(std::span<const Path> files, Loader loader)
    : loader_(std::move(loader)), origins_(files.size()), abilities_(files.size()) {
  for (size_t set = files.size(); set-- > 0;) {
    origins_[set].weights = files[set];
    const LoadedWeights& weights = replace_loaded(set);
    const auto twin = std::ranges::find(origins_, weights.provenance, &Origin::provenance);
    if (twin != origins_.end()) {
      fail("{} and {} hold the same weights; leave one out", files[set], twin->weights);
    }
    origins_[set].provenance = weights.provenance;
    abilities_[set] = weights.abilities;
  }
}

const Sampler& WeightsSets::load(size_t set) {
  if (set != loaded_set_ && replace_loaded(set).provenance != origins_[set].provenance) {
    fail("{}: has changed since this job began; of a run that goes on, give one checkpoint",
         origins_[set].weights);
  }
  return loaded_.sampler;
}

LoadedWeights& WeightsSets::replace_loaded(size_t set) {
  loaded_ = {};
  loaded_ = loader_(origins_[set].weights);
  loaded_set_ = set;
  return loaded_;
}

}  // namespace pleat
