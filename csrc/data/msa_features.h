#pragma once

#include "base/random.h"
#include "bio/alignment.h"
#include "data/batch.h"

namespace pleat {

/// Consecutive residues of a chain, followed by padding up to `padded_length`.
struct Crop {
  int64_t start;
  int64_t length;
  int64_t padded_length;
};

/// How an alignment's rows are used in one pass. Row counts beyond the alignment's are padding.
struct MsaPlan {
  /// Every row once, the query first. Cluster centres lead, and the extra rows follow them.
  std::vector<int64_t> order;
  int64_t centres;
  int64_t extra_rows;
  double corrupted_fraction;
};

/// Corrupts the centres, gives every other row to its nearest centre, and summarises the clusters
/// (Jumper et al. 2021, Supplement 1.2.7 and 1.2.9).
MsaSample make_msa_sample(const bio::Alignment& alignment, const MsaPlan& plan, Crop crop,
                          Seed seed);

}  // namespace pleat
