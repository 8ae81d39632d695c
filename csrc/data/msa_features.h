#pragma once

#include "base/random.h"
#include "data/batch.h"
#include "data/example.h"

namespace pleat {

/// How an alignment's rows are used in one pass. Row counts beyond the alignment's are padding.
struct MsaPlan {
  /// Every row once, the query first. Cluster centres lead, and the extra rows follow them.
  std::vector<int64_t> order;
  int64_t centres;
  int64_t extra_rows;
  double corrupted_fraction;
  /// Whether a row is shared among the centres that are equally near, and counts once for each
  /// column of the alignment while a centre counts once in all, as in AlphaFold-Multimer.
  bool multimer = false;
};

/// The whole rows of the cluster centres, as the model will see them: [centre, column].
struct Centres {
  std::vector<bio::Token> tokens;
  std::vector<bool> is_corrupted;
};

/// Masks and replaces tokens at random (Jumper et al. 2021, Supplement 1.2.7).
Centres corrupt_centres(const bio::Alignment& alignment, const MsaPlan& plan, Seed seed);

/// Gives every other row to its nearest centre, by all columns, and summarises the clusters in
/// those of the crop (Supplement 1.2.9).
MsaSample make_msa_sample(const Example& example, const MsaPlan& plan, const Centres& centres,
                          const Crop& crop);

}  // namespace pleat
