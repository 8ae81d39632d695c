#pragma once

#include <numbers>

#include <gemmi/calculate.hpp>

#include "bio/residues.h"

/// Placing atoms by their neighbours, in double precision. Angles are in radians.
namespace pleat::bio {

using Point = gemmi::Vec3;

inline constexpr double kTrans = std::numbers::pi;

inline Point to_point(const Vec3& position) { return {position[0], position[1], position[2]}; }

inline Vec3 to_floats(const Point& point) {
  return {static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z)};
}

/// The frame at `origin` whose x axis is along `axis`, with `in_plane` in its upper xy half-plane.
inline gemmi::Transform frame_at(const Point& origin, const Point& axis, const Point& in_plane) {
  const Point x = axis.normalized();
  const Point z = x.cross(in_plane).normalized();
  return {gemmi::Mat33::from_columns(x, z.cross(x), z), origin};
}

/// Continues the path a, b, c. `local` is the new atom's place at a torsion of zero, seen from c
/// with the x axis pointing away from b, and a in the upper xy half-plane.
inline Point continue_path(const Point& a, const Point& b, const Point& c, const Point& local,
                           double torsion) {
  const double cos = std::cos(torsion);
  const double sin = std::sin(torsion);
  return frame_at(c, c - b, a - b)
      .apply({local.x, cos * local.y - sin * local.z, sin * local.y + cos * local.z});
}

/// The `local` of a bond that turns by `bend` from the one before it.
inline Point bent_bond(double length, double bend) {
  return {length * std::cos(bend), length * std::sin(bend), 0};
}

inline double torsion_angle(const Point& a, const Point& b, const Point& c, const Point& d) {
  using gemmi::Position;
  return gemmi::calculate_dihedral(Position(a), Position(b), Position(c), Position(d));
}

}  // namespace pleat::bio
