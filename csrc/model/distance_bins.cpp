#include "model/distance_bins.h"

#include "geometry/rigid.h"

namespace pleat {

Tensor DistanceBins::encode(const Tensor& points, torch::Dtype dtype) const {
  const Tensor edges = torch::linspace(first_edge, last_edge, count, points.options());
  const Tensor edges_below = torch::bucketize(squared_distances(points), edges.square());
  return one_hot(edges_below, count + 1, dtype).slice(-1, 1);
}

Tensor DistanceBins::class_edges(torch::Device device) const {
  return torch::linspace(first_edge, last_edge, count - 1, device);
}

}  // namespace pleat
