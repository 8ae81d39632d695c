#include "ops/cpu/simd/distances.h"

#include <cmath>
#include <vector>

#include "ops/cpu/simd/scratch.h"
#include "ops/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/simd/distances.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include "ops/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pleat::ops::cpu::HWY_NAMESPACE {
namespace {

/// One 3-vector in each lane.
struct Points {
  Vector x;
  Vector y;
  Vector z;

  HWY_INLINE static Points zero() { return {splat(0), splat(0), splat(0)}; }
  HWY_INLINE static Points all(const float* point, int64_t stride = 1) {
    return {splat(point[0]), splat(point[stride]), splat(point[2 * stride])};
  }
  template <typename Place>
  HWY_INLINE static Points load(Matrix coordinates, Place at) {
    return {at.load(coordinates.row(0)), at.load(coordinates.row(1)), at.load(coordinates.row(2))};
  }
  template <typename Place>
  HWY_INLINE void store(Matrix coordinates, Place at) const {
    at.store(coordinates.row(0), x);
    at.store(coordinates.row(1), y);
    at.store(coordinates.row(2), z);
  }
  HWY_INLINE void store_total(float* point) const {
    point[0] = total(x);
    point[1] = total(y);
    point[2] = total(z);
  }

  HWY_INLINE Points operator+(Points other) const {
    return {x + other.x, y + other.y, z + other.z};
  }
  HWY_INLINE Points operator-(Points other) const {
    return {x - other.x, y - other.y, z - other.z};
  }
  HWY_INLINE Points operator*(Vector factor) const { return {x * factor, y * factor, z * factor}; }
  HWY_INLINE Vector dot(Points other) const {
    return hn::MulAdd(x, other.x, hn::MulAdd(y, other.y, z * other.z));
  }

  HWY_INLINE Points rotated(const float* rotation) const {
    return {dot(all(rotation)), dot(all(rotation + 3)), dot(all(rotation + 6))};
  }
  HWY_INLINE Points rotated_back(const float* rotation) const {
    return {dot(all(rotation, 3)), dot(all(rotation + 1, 3)), dot(all(rotation + 2, 3))};
  }
};

float aligned_error(Frame frame_gradient, Matrix point_gradient, Frame frame, Frame true_frame,
                    const AlignedPoints& points) {
  Vector sum = splat(0);
  Points translation_sum = Points::zero();
  Points rotation_sums[] = {Points::zero(), Points::zero(), Points::zero()};
  for_each_vector(points.truth.columns, [&](auto at) PLEAT_INLINE {
    const Points offset = Points::load(points.predicted, at) - Points::all(frame.translation);
    const Points true_offset = Points::load(points.truth, at) - Points::all(true_frame.translation);
    const Points miss =
        offset.rotated_back(frame.rotation) - true_offset.rotated_back(true_frame.rotation);
    const Vector error = hn::Sqrt(miss.dot(miss) + splat(points.epsilon));
    const auto clamped = error > splat(points.clamp);
    const Vector mask = at.load(points.mask);
    sum = hn::MulAdd(mask, hn::IfThenElse(clamped, splat(points.clamp), error), sum);

    const Points local_slope = miss * hn::IfThenZeroElse(clamped, mask / error);
    const Points slope = local_slope.rotated(frame.rotation);
    (Points::load(point_gradient, at) + slope).store(point_gradient, at);
    translation_sum = translation_sum - slope;
    rotation_sums[0] = rotation_sums[0] + local_slope * offset.x;
    rotation_sums[1] = rotation_sums[1] + local_slope * offset.y;
    rotation_sums[2] = rotation_sums[2] + local_slope * offset.z;
  });
  translation_sum.store_total(frame_gradient.translation);
  for (int64_t row = 0; row < 3; ++row) {
    rotation_sums[row].store_total(frame_gradient.rotation + 3 * row);
  }
  return total(sum);
}

float overlap(float* gradient, int64_t atom, Bonded bonded, const Atoms& atoms) {
  const Points position = Points::all(atoms.positions.data + atom, atoms.positions.row_stride);
  const Vector reach = splat(atoms.radii[atom] - atoms.tolerance);
  const Vector own_residue = splat(atoms.residues[atom]);
  Vector sum = splat(0);
  Points slope = Points::zero();
  for_each_vector(atoms.positions.columns, [&](auto at) PLEAT_INLINE {
    const Points away = position - Points::load(atoms.positions, at);
    const Vector square = away.dot(away) + splat(atoms.epsilon);
    const Vector radius = at.load(atoms.radii);
    const Vector limit = reach + radius;
    if (hn::AllTrue(kFloats, square > limit * limit)) {
      return;
    }
    const Vector residue = at.load(atoms.residues);
    const Vector distance = hn::Sqrt(square);
    const auto exempt = hn::And(
        at.load(atoms.slots) == splat(bonded.slot),
        hn::And(residue >= splat(bonded.first_residue), residue <= splat(bonded.last_residue)));
    const auto ignored = hn::Or(hn::Or(exempt, residue == own_residue),
                                hn::Or(radius <= splat(0), distance >= limit));
    sum += hn::IfThenZeroElse(ignored, limit - distance);
    slope = slope - away * hn::IfThenZeroElse(ignored, splat(1) / distance);
  });
  slope.store_total(gradient);
  return total(sum);
}

/// The vectors of earlier points that hold a neighbour of one point.
struct Neighbours {
  std::vector<Whole> places;
  Scratch counts;     ///< One row: 0, 1 or 2 for each point
  Scratch distances;  ///< One row: the true ones
  float count = 0;

  Neighbours(int64_t point, const LddtPoints& points)
      : counts(1, points.truth.columns), distances(1, points.truth.columns) {
    const Points position = Points::all(points.truth.data + point, points.truth.row_stride);
    const Vector own_radius = splat(points.radii[point]);
    Vector sum = splat(0);
    for (Whole at{0}; points.radii[point] > 0 && at.column < point; at.column += kLanes) {
      const Points away = position - Points::load(points.truth, at);
      const Vector distance = hn::Sqrt(away.dot(away) + splat(points.epsilon));
      const Vector radius = at.load(points.radii);
      const auto earlier = hn::FirstN(kFloats, std::min(point - at.column, kLanes));
      const Vector one = hn::IfThenElseZero(hn::And(earlier, radius > splat(0)), splat(1));
      const Vector times = hn::IfThenElseZero(distance < own_radius, one) +
                           hn::IfThenElseZero(distance < radius, one);
      if (!hn::AllTrue(kFloats, times == splat(0))) {
        places.push_back(at);
        at.store(counts.data, times);
        at.store(distances.data, distance);
        sum += times;
      }
    }
    count = total(sum);
  }
};

float lost_distances(float* losses, Matrix gradient, int64_t point, const LddtPoints& points) {
  const Neighbours neighbours(point, points);
  // One exponential serves every threshold: sigmoid(error - t) = 1 / (1 + eᵗ · exp(-error)).
  auto factors = points.thresholds;
  std::ranges::transform(factors, factors.begin(), [](float t) { return std::exp(t); });

  for (int64_t sample = 0; 3 * sample < gradient.rows; ++sample) {
    const Matrix predicted = points.predicted.rows_in({3 * sample, 3});
    const Matrix slopes = gradient.rows_in({3 * sample, 3});
    const Points position = Points::all(predicted.data + point, predicted.row_stride);
    Vector sum = splat(0);
    Points own_slope = Points::zero();
    for (const Whole at : neighbours.places) {
      const Points away = position - Points::load(predicted, at);
      const Vector distance = hn::Sqrt(away.dot(away) + splat(points.epsilon));
      const Vector error = distance - at.load(neighbours.distances.data);
      const Vector decay = exponential(hn::Neg(hn::Abs(error)));
      Vector lost = splat(0);
      Vector steepness = splat(0);
      for (const float factor : factors) {
        const Vector step = splat(1) / hn::MulAdd(splat(factor), decay, splat(1));
        lost += step;
        steepness += hn::NegMulAdd(step, step, step);
      }
      const Vector times = at.load(neighbours.counts.data);
      sum = hn::MulAdd(times, lost, sum);
      const Vector along = hn::CopySign(times * steepness / distance, error);
      const Points slope = away * hn::IfThenZeroElse(error == splat(0), along);
      own_slope = own_slope + slope;
      (Points::load(slopes, at) - slope).store(slopes, at);
    }
    losses[sample] = total(sum);
    slopes(0, point) += total(own_slope.x);
    slopes(1, point) += total(own_slope.y);
    slopes(2, point) += total(own_slope.z);
  }
  return neighbours.count;
}

}  // namespace
}  // namespace pleat::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pleat::ops::cpu {

HWY_EXPORT(aligned_error);
float aligned_error(Frame frame_gradient, Matrix point_gradient, Frame frame, Frame true_frame,
                    const AlignedPoints& points) {
  return HWY_DYNAMIC_DISPATCH(aligned_error)(frame_gradient, point_gradient, frame, true_frame,
                                             points);
}

HWY_EXPORT(overlap);
float overlap(float* gradient, int64_t atom, Bonded bonded, const Atoms& atoms) {
  return HWY_DYNAMIC_DISPATCH(overlap)(gradient, atom, bonded, atoms);
}

HWY_EXPORT(lost_distances);
float lost_distances(float* losses, Matrix gradient, int64_t point, const LddtPoints& points) {
  return HWY_DYNAMIC_DISPATCH(lost_distances)(losses, gradient, point, points);
}

}  // namespace pleat::ops::cpu
#endif
