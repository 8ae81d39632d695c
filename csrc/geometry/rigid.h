#pragma once

#include <span>

#include "runtime/tensor.h"

namespace pleat {

/// An array of rigid frames, each mapping local points to global ones: x ↦ rotation · x +
/// translation.
struct Rigid {
  Tensor rotation;     ///< [..., 3, 3]
  Tensor translation;  ///< [..., 3]

  static Rigid identity(int64_t count, const torch::TensorOptions& options);
  /// The frame at `origin` with its x axis along `x_axis`, and `xy_plane` in its upper xy plane
  /// (Jumper et al. 2021, Algorithm 21). All are [..., 3].
  static Rigid from_vectors(const Tensor& origin, const Tensor& x_axis, const Tensor& xy_plane);
  /// Joins arrays along a new dimension of the frames' shape, counted from the front.
  static Rigid stack(std::span<const Rigid> arrays, int64_t dim);

  /// points: [..., point, 3], where the leading dimensions are the frames'.
  Tensor to_global(const Tensor& points) const;
  Tensor to_local(const Tensor& points) const;
  /// The frames `inner`, given within these, as global frames.
  Rigid operator*(const Rigid& inner) const;
  Rigid inverse() const;

  /// Applies a change of the leading dimensions, or of the device, to both parts.
  Rigid map(const auto& change) const { return {change(rotation), change(translation)}; }
  Rigid select(int64_t dim, int64_t index) const {
    return map([&](const Tensor& part) { return part.select(dim, index); });
  }
  Rigid unsqueeze(int64_t dim) const {
    return map([&](const Tensor& part) { return part.unsqueeze(dim); });
  }
};

/// The rotations [..., 3, 3] of the quaternions (1, b, c, d), normalised. `vector` is [..., 3].
Tensor quaternion_rotation(const Tensor& vector);
/// The rotations [..., 3, 3] about each `vector` [..., 3], by its length in radians.
Tensor exponential_rotation(const Tensor& vector);

/// [..., point, point], of points [..., point, 3].
Tensor squared_distances(const Tensor& points);

}  // namespace pleat
