#include "geometry/rigid.h"

namespace pleat {
namespace {

Tensor unit(const Tensor& vector) { return vector / (vector.square().sum(-1, true) + 1e-8).sqrt(); }

/// [..., 3, 3], for vectors [..., 3].
Tensor identities(const Tensor& vector) {
  std::vector<int64_t> shape = vector.sizes().vec();
  shape.push_back(3);
  return torch::eye(3, vector.options()).expand(shape);
}

}  // namespace

Rigid Rigid::identity(int64_t count, const torch::TensorOptions& options) {
  return {torch::eye(3, options).expand({count, 3, 3}), torch::zeros({count, 3}, options)};
}

Rigid Rigid::from_vectors(const Tensor& origin, const Tensor& x_axis, const Tensor& xy_plane) {
  const Tensor x = unit(x_axis);
  const Tensor y = unit(xy_plane - x * (xy_plane * x).sum(-1, true));
  return {torch::stack({x, y, torch::linalg_cross(x, y)}, -1), origin};
}

Rigid Rigid::stack(std::span<const Rigid> arrays, int64_t dim) {
  std::vector<Tensor> rotations;
  std::vector<Tensor> translations;
  for (const Rigid& array : arrays) {
    rotations.push_back(array.rotation);
    translations.push_back(array.translation);
  }
  return {torch::stack(rotations, dim), torch::stack(translations, dim)};
}

Tensor Rigid::to_global(const Tensor& points) const {
  return points.matmul(rotation.mT()) + translation.unsqueeze(-2);
}

Tensor Rigid::to_local(const Tensor& points) const {
  return (points - translation.unsqueeze(-2)).matmul(rotation);
}

Rigid Rigid::operator*(const Rigid& inner) const {
  return {rotation.matmul(inner.rotation), to_global(inner.translation.unsqueeze(-2)).squeeze(-2)};
}

Rigid Rigid::inverse() const {
  return {rotation.mT(), -translation.unsqueeze(-2).matmul(rotation).squeeze(-2)};
}

Tensor quaternion_rotation(const Tensor& vector) {
  // With K the matrix of the cross product by v, R = I + 2 (K + K²) / (1 + |v|²).
  const Tensor rows = vector.unsqueeze(-2);
  const Tensor identity = identities(vector);
  const Tensor cross = torch::linalg_cross(identity, rows);
  return identity.addcdiv(cross + cross.matmul(cross), rows.square().sum(-1, true) + 1, 2);
}

Tensor exponential_rotation(const Tensor& vector) {
  // Rodrigues' formula, with 1 - cos θ as 2 sin²(θ / 2), which does not cancel. Both factors are
  // flat at θ = 0, so the floor that keeps the root's gradient finite changes them by under 1e-12.
  const Tensor rows = vector.unsqueeze(-2);
  const Tensor identity = identities(vector);
  const Tensor cross = torch::linalg_cross(identity, rows);
  const Tensor angle = rows.square().sum(-1, true).clamp_min(1e-12).sqrt();
  return identity + angle.sin() / angle * cross +
         2 * ((angle / 2).sin() / angle).square() * cross.matmul(cross);
}

Tensor squared_distances(const Tensor& points) {
  const Tensor planes = points.movedim(-1, 0).contiguous();  // So that the sum vectorises.
  return (planes.unsqueeze(-1) - planes.unsqueeze(-2)).square().sum(0);
}

}  // namespace pleat
