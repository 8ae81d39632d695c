#include "metrics/neighbors.h"

namespace pleat::metrics {

CellList::CellList(std::span<const bio::Vec3> points, float cutoff)
    : squared_cutoff_(cutoff * cutoff) {
  // Farther points share the outermost cells, which costs time but loses no pair.
  constexpr float kOutermost = static_cast<float>(kSide) / 4;
  const auto along = [&](float coordinate) {
    return static_cast<int64_t>(
        std::floor(std::clamp(coordinate / cutoff, -kOutermost, kOutermost)));
  };
  entries_.reserve(points.size());
  for (int i = 0; i < std::ssize(points); ++i) {
    if (const auto [x, y, z] = points[i]; std::isfinite(x + y + z)) {
      entries_.push_back({along(x) + along(y) * kSide + along(z) * kLayer, points[i], i});
    }
  }
  std::ranges::sort(entries_, {}, &Entry::cell);
}

Sphere bounding_sphere(std::span<const bio::Vec3> points) {
  Sphere sphere;
  for (const bio::Vec3& point : points) {
    for (size_t axis = 0; axis < 3; ++axis) {
      sphere.centre[axis] += point[axis] / static_cast<float>(points.size());
    }
  }
  for (const bio::Vec3& point : points) {
    sphere.radius = std::max(sphere.radius, bio::distance(point, sphere.centre));
  }
  return sphere;
}

}  // namespace pleat::metrics
