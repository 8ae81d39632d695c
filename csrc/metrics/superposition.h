#pragma once

#include <span>

#include "bio/residues.h"

namespace pleat::metrics {

/// A rotation and then a translation: the rows of [R | t].
struct Motion {
  std::array<std::array<double, 4>, 3> rows;

  bio::Vec3 operator()(const bio::Vec3& point) const;
};

/// The sums over pairs of points that their superposition and RMSD depend on. Those of two sets add
/// up to those of their union, so a search need not go over the points again.
class Moments {
 public:
  Moments() = default;
  /// Points correspond by position.
  Moments(std::span<const bio::Vec3> model, std::span<const bio::Vec3> native);

  void add(const bio::Vec3& model, const bio::Vec3& native);
  Moments& operator+=(const Moments& other) { return add_scaled(other, 1); }
  Moments& operator-=(const Moments& other) { return add_scaled(other, -1); }

  double count() const { return products_[3][3]; }

  /// The motion of the model's points that brings them nearest the native's (Kabsch 1976). It never
  /// reflects. Where several are as good, as for points on a line, it is one of them.
  Motion superposition() const;

  /// In Å, once the model's points have moved. Infinite if there are none.
  double rmsd(const Motion& motion) const;
  double least_rmsd() const { return rmsd(superposition()); }

 private:
  Moments& add_scaled(const Moments& other, double factor);

  std::array<std::array<double, 4>, 4> products_{};  ///< Σ (native, 1) ⊗ (model, 1)
  double squares_ = 0;                               ///< Σ native² + model²
};

}  // namespace pleat::metrics
