#pragma once

#include "base/config.h"
#include "runtime/tensor.h"

namespace pleat {

/// Bins of distance with evenly spaced edges, in Å.
struct DistanceBins {
  int64_t count;
  double first_edge;
  double last_edge;

  void describe(Settings& settings) {
    settings.add("count", count, {3});
    settings.add("first_edge", first_edge);
    settings.add("last_edge", last_edge, kPositive);
  }

  /// As an input feature: [point, point, count] of points [point, 3]. Each bin starts at an edge,
  /// so a distance below the first has none.
  Tensor encode(const Tensor& points, torch::Dtype dtype) const;

  /// As the classes of a head, the first bin ends at the first edge. These are its count - 1 edges.
  Tensor class_edges(torch::Device device) const;
};

}  // namespace pleat
