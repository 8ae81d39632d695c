#include "data/training_data.h"

#include <numeric>
#include <ranges>

namespace pleat {
namespace {

/// Treats the residues of a prediction whose pLDDT is below `least` as unresolved.
void keep_confident(Example& example, double least) {
  if (std::optional<bio::Chain>& chain = example.structure) {
    for (size_t i = 0; i < chain->residues.size(); ++i) {
      if (chain->b_factors[i] < least) {
        chain->residues[i] = {};
      }
    }
  }
  example.resolution = 0;  // Whatever the file says: a prediction must not teach confidence.
  if (example.assembly) {
    example.assembly->resolution = 0;
    for (bio::Molecule& molecule : example.assembly->molecules) {
      for (bio::Monomer& residue : molecule.residues) {
        if (residue.b_factor < least) {
          residue.atoms.clear();
        }
      }
    }
  }
}

Example load(const TrainingSet& set, size_t index) {
  Example example = set.chains[index].load();
  if (set.min_confidence > 0) {
    keep_confident(example, set.min_confidence);
  }
  return example;
}

}  // namespace

void ChainList::add(const Finding& finding) {
  const size_t structure = finding.structure.value();
  chains_.push_back({static_cast<uint32_t>(structure), chain_ids_.number_of(finding.files.chain),
                     finding.files.id == layout_->structures().name(structure)});
}

ChainFiles ChainList::operator[](size_t index) const {
  const Chain& entry = chains_.at(index);
  const std::string_view name = layout_->structures().name(entry.structure);
  const std::string& chain = chain_ids_[entry.chain];
  return layout_->files_of(entry.has_name_of_file ? std::string(name) : chain_id(name, chain),
                           entry.structure, chain);
}

Lottery::Lottery(std::vector<double> weights) : totals_(std::move(weights)) {
  std::partial_sum(totals_.begin(), totals_.end(), totals_.begin());
}

size_t Lottery::draw(Random& random) const {
  const double ticket = random.uniform() * totals_.back();
  return std::upper_bound(totals_.begin(), totals_.end() - 1, ticket) - totals_.begin();
}

TrainingData::TrainingData(std::vector<TrainingSet> sets) : sets_(std::move(sets)) {
  lottery_ = Lottery({std::from_range, std::views::transform(sets_, &TrainingSet::weight)});
}

size_t TrainingData::size() const {
  size_t count = 0;
  for (const TrainingSet& set : sets_) {
    count += set.chains.size();
  }
  return count;
}

Example TrainingData::draw(Seed run, int64_t number) const {
  if (sets_.size() == 1 && sets_[0].lottery.empty()) {
    return load(sets_[0], index_in_epochs(run, number));
  }
  Random random(run.at("chain").at(number));
  const TrainingSet& set = sets_[lottery_.draw(random)];
  return load(set, set.lottery.empty() ? random.below(static_cast<int64_t>(set.chains.size()))
                                       : set.lottery.draw(random));
}

size_t TrainingData::index_in_epochs(Seed run, int64_t number) const {
  const uint64_t epoch = number / size();
  const Seed seed = run.at("epoch").at(epoch);
  const std::scoped_lock guard(epochs_->mutex);
  auto& [shuffled_by, order] = epochs_->orders[epoch % epochs_->orders.size()];
  if (order.empty() || shuffled_by != seed.value()) {
    shuffled_by = seed.value();
    order.resize(size());
    std::iota(order.begin(), order.end(), 0);
    Random(seed).shuffle(order);
  }
  return order[number % size()];
}

}  // namespace pleat
