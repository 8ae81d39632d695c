#pragma once

#include <memory>
#include <mutex>

#include "data/survey.h"

namespace pleat {

/// Chains of one data folder, in eight bytes each.
class ChainList {
 public:
  explicit ChainList(std::shared_ptr<const Layout> layout) : layout_(std::move(layout)) {}

  /// `finding` is from a survey of this list's layout, and has no fault.
  void add(const Finding& finding);

  size_t size() const { return chains_.size(); }
  ChainFiles operator[](size_t index) const;

 private:
  struct Chain {
    uint32_t structure;
    uint32_t chain : 31;  ///< In `chain_ids_`
    uint32_t has_name_of_file : 1;
  };

  std::shared_ptr<const Layout> layout_;
  Vocabulary chain_ids_;
  std::vector<Chain> chains_;
};

/// Draws indexes in proportion to their weights.
class Lottery {
 public:
  explicit Lottery(std::vector<double> weights = {});

  bool empty() const { return totals_.empty(); }
  size_t draw(Random& random) const;

 private:
  std::vector<double> totals_;  ///< Of the weights up to each
};

struct TrainingSet {
  ChainList chains;
  Lottery lottery;    ///< Of the chains; empty if all are equally likely
  double weight = 1;  ///< Among the sets
  /// Above 0, the structures are predictions, and residues of a lower pLDDT count as unresolved.
  double min_confidence = 0;
};

/// The chains that a run trains on, and the order in which it meets them.
class TrainingData {
 public:
  TrainingData() = default;
  /// No set is empty.
  explicit TrainingData(std::vector<TrainingSet> sets);

  size_t size() const;

  /// The chain of sample `number`, which depends on nothing but the arguments. One set of equally
  /// likely chains is visited in epochs, each in an order of its own. Otherwise each sample draws a
  /// set, and then a chain of it. Any thread may ask.
  Example draw(Seed run, int64_t number) const;

 private:
  /// The orders of the latest epochs, by their seeds. Workers straddle the end of an epoch.
  struct Epochs {
    std::mutex mutex;
    std::array<std::pair<uint64_t, std::vector<uint32_t>>, 2> orders;
  };

  size_t index_in_epochs(Seed run, int64_t number) const;

  std::vector<TrainingSet> sets_;
  Lottery lottery_;
  std::shared_ptr<Epochs> epochs_ = std::make_shared<Epochs>();
};

}  // namespace pleat
