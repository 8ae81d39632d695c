#pragma once

#include "bio/placement.h"
#include "model/heads.h"

namespace pleat {

/// Å: the middle of each bin of a distogram but the last, which has no end.
Tensor bin_centres(const Tensor& edges);

/// A distogram as a smooth energy: for each pair of residues, a cubic spline of minus the logarithm
/// of its distance's density (Senior et al. 2020).
class DistancePotential {
 public:
  /// `distogram` is on the CPU.
  explicit DistancePotential(const DistanceLogits& distogram);

  /// The energy of the pairs of beta carbons that are at most `separation` apart in the sequence.
  /// Its gradient is added to `gradient`.
  double operator()(std::span<const bio::Point> points, int64_t separation,
                    std::span<bio::Point> gradient) const;

 private:
  Tensor knots_;  ///< [residue, residue, knot]: knot k is at k - 1 Å
};

}  // namespace pleat
