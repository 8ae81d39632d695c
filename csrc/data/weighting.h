#pragma once

#include "data/survey.h"

namespace pleat {

/// How likely each chain of a set is to be drawn (Jumper et al. 2021, Supplement 1.2.5).
class Weighting {
 public:
  /// With a file of `clusters`, each cluster is drawn as often as any other. A chain that the file
  /// does not name shares a cluster with those of its own sequence. With `by_length`, a chain's
  /// weight also grows with its length, from 256 residues to 512. An entry weighs as much as its
  /// polymers together (Evans et al. 2021), each at the length of the whole.
  Weighting(const Path& clusters, bool by_length);

  void add(const Finding& finding, const Layout& layout);

  /// For each chain or entry in turn; none if nothing was asked for.
  std::vector<double> weights() const;
  /// The chains that the file of clusters does not name.
  int64_t unclustered() const { return unclustered_; }
  bool has_none_clustered() const { return clusters_ && unclustered_ == std::ssize(cluster_of_); }

 private:
  std::optional<size_t> leader_of(const ChainSummary& chain, std::string_view entry,
                                  std::string_view id) const;

  std::optional<Groups> clusters_;
  bool names_entities_ = false;  ///< "1ABC_1", as RCSB's files do, and not chains
  bool by_length_;
  std::vector<uint64_t> cluster_of_;    ///< Hashes, by chain
  std::vector<uint32_t> chain_counts_;  ///< Of each finding
  std::vector<double> length_weights_;
  int64_t unclustered_ = 0;
};

}  // namespace pleat
