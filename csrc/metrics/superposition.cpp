#include "metrics/superposition.h"

#include <stdexcept>

#include <gemmi/math.hpp>

namespace pleat::metrics {
namespace {

/// The right-handed axes, as rows, of which the first is along `first` and the second is toward
/// `second`. Any direction will do for one that these leave open.
gemmi::Mat33 axes_along(const gemmi::Vec3& first, const gemmi::Vec3& second) {
  constexpr double kNegligible = 1e-10;
  if (first.length() == 0) {
    return {};
  }
  const gemmi::Vec3 x = first.normalized();
  gemmi::Vec3 normal = x.cross(second);
  if (normal.length() <= kNegligible * second.length()) {
    normal = x.cross(std::abs(x.x) < 0.5 ? gemmi::Vec3(1, 0, 0) : gemmi::Vec3(0, 1, 0));
  }
  const gemmi::Vec3 z = normal.normalized();
  const gemmi::Vec3 y = z.cross(x);
  return {x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z};
}

/// A unit eigenvector of a symmetric matrix for its largest eigenvalue.
gemmi::Vec3 leading_eigenvector(const gemmi::Mat33& matrix) {
  const gemmi::SMat33<double> symmetric{matrix[0][0], matrix[1][1], matrix[2][2],
                                        matrix[0][1], matrix[0][2], matrix[1][2]};
  const double value = std::ranges::max(symmetric.calculate_eigenvalues());
  // It is normal to the rows of matrix - value I, of which the least parallel are the most exact.
  std::array rows{matrix.row_copy(0), matrix.row_copy(1), matrix.row_copy(2)};
  for (int i = 0; i < 3; ++i) {
    rows[i].at(i) -= value;
  }
  const gemmi::Vec3 first = std::ranges::max(rows, {}, &gemmi::Vec3::length_sq);
  const gemmi::Vec3 second = std::ranges::max(
      rows, {}, [&](const gemmi::Vec3& row) { return first.cross(row).length_sq(); });
  return axes_along(first, second).row_copy(2);
}

/// Turns the covariance's leading right singular vector into its left one, and then about that by
/// the best angle. QCP, which gemmi has, fails where the answer is not unique, as for a model that
/// has collapsed to a point.
gemmi::Mat33 best_rotation(const gemmi::Mat33& covariance) {
  const gemmi::Vec3 axis = leading_eigenvector(covariance.transpose().multiply(covariance));
  const gemmi::Mat33 from = axes_along(axis, {});
  const gemmi::Vec3 y = covariance.multiply(from.row_copy(1));
  const gemmi::Vec3 z = covariance.multiply(from.row_copy(2));
  const gemmi::Vec3 x = covariance.multiply(axis);
  // With the new x axis fixed, the new y axis best lies along y, and the new z axis along z.
  const gemmi::Mat33 to = axes_along(x, x.length() * y + z.cross(x));
  return to.transpose().multiply(from);
}

}  // namespace

bio::Vec3 Motion::operator()(const bio::Vec3& point) const {
  bio::Vec3 moved;
  std::ranges::transform(rows, moved.begin(), [&](const auto& row) {
    return static_cast<float>(row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3]);
  });
  return moved;
}

Moments::Moments(std::span<const bio::Vec3> model, std::span<const bio::Vec3> native) {
  if (model.size() != native.size()) {
    throw std::invalid_argument("a superposition needs as many points in the model as the native");
  }
  for (size_t i = 0; i < model.size(); ++i) {
    add(model[i], native[i]);
  }
}

void Moments::add(const bio::Vec3& model, const bio::Vec3& native) {
  const std::array<double, 4> x{model[0], model[1], model[2], 1};
  const std::array<double, 4> y{native[0], native[1], native[2], 1};
  for (size_t i = 0; i < 4; ++i) {
    for (size_t j = 0; j < 4; ++j) {
      products_[i][j] += y[i] * x[j];
    }
  }
  squares_ += x[0] * x[0] + x[1] * x[1] + x[2] * x[2] + y[0] * y[0] + y[1] * y[1] + y[2] * y[2];
}

Moments& Moments::add_scaled(const Moments& other, double factor) {
  for (size_t i = 0; i < 4; ++i) {
    for (size_t j = 0; j < 4; ++j) {
      products_[i][j] += factor * other.products_[i][j];
    }
  }
  squares_ += factor * other.squares_;
  return *this;
}

Motion Moments::superposition() const {
  const double weight = 1 / std::max(count(), 1.0);
  const gemmi::Vec3 model_mean =
      weight * gemmi::Vec3(products_[3][0], products_[3][1], products_[3][2]);
  gemmi::Mat33 covariance;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      covariance[i][j] = products_[i][j] - products_[i][3] * model_mean.at(j);
    }
  }
  const gemmi::Mat33 rotation = best_rotation(covariance);
  Motion motion{};
  for (int i = 0; i < 3; ++i) {
    const gemmi::Vec3 row = rotation.row_copy(i);
    motion.rows[i] = {row.x, row.y, row.z, weight * products_[i][3] - row.dot(model_mean)};
  }
  return motion;
}

double Moments::rmsd(const Motion& motion) const {
  // Σ |R x + t - y|² = Σ x² + y² + t² + 2 t·R x - 2 y·(R x + t)
  double sum = squares_;
  for (size_t i = 0; i < 3; ++i) {
    const std::array<double, 4>& row = motion.rows[i];
    sum -= count() * row[3] * row[3];
    for (size_t j = 0; j < 4; ++j) {
      sum += 2 * row[j] * (row[3] * products_[3][j] - products_[i][j]);
    }
  }
  return count() > 0 ? std::sqrt(std::max(sum, 0.0) / count()) : INFINITY;
}

}  // namespace pleat::metrics
