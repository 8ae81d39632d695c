#pragma once

#include "metrics/atoms.h"

/// Finding what is near what, in time that grows with the number of points and pairs found.
namespace pleat::metrics {

/// Points sorted into cubic cells. Only cells that hold a point take memory.
class CellList {
 public:
  /// Leaves out points that are not finite.
  CellList(std::span<const bio::Vec3> points, float cutoff);

  /// Calls `visit(i, j)`, with i < j, once for each two points that are under the cutoff apart.
  void for_each_pair(auto visit) const {
    // Each row of three cells along x is one run of entries, and the runs move on as the point
    // does.
    std::array<size_t, kRows.size()> starts{};
    for (size_t i = 0; i < entries_.size(); ++i) {
      const Entry& entry = entries_[i];
      starts[0] = i + 1;
      for (size_t row = 0; row < kRows.size(); ++row) {
        const int64_t middle = entry.cell + kRows[row];
        size_t& start = starts[row];
        while (start < entries_.size() && entries_[start].cell < middle - 1) {
          ++start;
        }
        for (size_t j = start; j < entries_.size() && entries_[j].cell <= middle + 1; ++j) {
          if (squared_distance(entry.point, entries_[j].point) < squared_cutoff_) {
            visit(std::min(entry.index, entries_[j].index),
                  std::max(entry.index, entries_[j].index));
          }
        }
      }
    }
  }

 private:
  struct Entry {
    int64_t cell;  ///< x + y kSide + z kSide²
    bio::Vec3 point;
    int index;
  };

  static constexpr int64_t kSide = 1 << 20;
  static constexpr int64_t kLayer = kSide * kSide;
  /// From a cell to the middle of its own row, and of the four rows beside it that sort later.
  static constexpr std::array<int64_t, 5> kRows{0, kSide, kLayer - kSide, kLayer, kLayer + kSide};

  std::vector<Entry> entries_;
  float squared_cutoff_;
};

struct Sphere {
  bio::Vec3 centre{};
  float radius = 0;
};

/// The sphere about the mean of `points` that holds them all.
Sphere bounding_sphere(std::span<const bio::Vec3> points);

/// Calls `visit(i, j)`, with i < j, for each two spheres whose surfaces are under `gap` apart.
void for_each_near_pair(std::span<const Sphere> spheres, float gap, auto visit) {
  std::vector<bio::Vec3> centres;
  float largest = 0;
  for (const Sphere& sphere : spheres) {
    centres.push_back(sphere.centre);
    largest = std::max(largest, sphere.radius);
  }
  CellList(centres, gap + 2 * largest).for_each_pair([&](int i, int j) {
    const float reach = gap + spheres[i].radius + spheres[j].radius;
    if (squared_distance(centres[i], centres[j]) < reach * reach) {
      visit(i, j);
    }
  });
}

}  // namespace pleat::metrics
