#include "metrics/kernels.h"

#include "metrics/lddt.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrics/kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pleat::metrics::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kTileSize> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kIntegers;
using Vector = hn::Vec<decltype(kFloats)>;

HWY_INLINE Vector splat(float value) { return hn::Set(kFloats, value); }

HWY_INLINE Vector load(const Tile::Positions& positions, size_t axis, size_t atom) {
  return hn::Load(kFloats, &positions[axis][atom]);
}

HWY_INLINE Vector distances(const bio::Vec3& point, const Tile::Positions& positions, size_t atom) {
  const Vector x = hn::Sub(load(positions, 0, atom), splat(point[0]));
  const Vector y = hn::Sub(load(positions, 1, atom), splat(point[1]));
  const Vector z = hn::Sub(load(positions, 2, atom), splat(point[2]));
  return hn::Sqrt(hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z))));
}

/// One coordinate of moved positions, by that row of the motion.
HWY_INLINE Vector moved(const std::array<float, 4>& row, const Tile::Positions& positions,
                        size_t atom) {
  Vector sum = hn::MulAdd(splat(row[0]), load(positions, 0, atom), splat(row[3]));
  sum = hn::MulAdd(splat(row[1]), load(positions, 1, atom), sum);
  return hn::MulAdd(splat(row[2]), load(positions, 2, atom), sum);
}

HWY_INLINE int64_t count(hn::Mask<decltype(kFloats)> mask) {
  return static_cast<int64_t>(hn::CountTrue(kFloats, mask));
}

Tally check_distances(const bio::Vec3& model, const bio::Vec3& native, Partners partners,
                      std::span<const Tile* const> tiles) {
  Tally tally;
  for (const Tile* tile : tiles) {
    for (size_t atom = 0; atom < kTileSize; atom += hn::Lanes(kFloats)) {
      const auto label = hn::Load(kIntegers, &tile->label[atom]);
      const auto is_partner = hn::And(hn::Lt(label, hn::Set(kIntegers, partners.below)),
                                      hn::Ne(label, hn::Set(kIntegers, partners.except)));
      const Vector expected = distances(native, tile->native, atom);
      const auto is_checked =
          hn::And(hn::RebindMask(kFloats, is_partner), hn::Lt(expected, splat(kLddtRadius)));
      const Vector error = hn::AbsDiff(distances(model, tile->model, atom), expected);
      tally.checks += std::ssize(kLddtThresholds) * count(is_checked);
      for (const float threshold : kLddtThresholds) {
        tally.passed += count(hn::And(is_checked, hn::Lt(error, splat(threshold))));
      }
    }
  }
  return tally;
}

Closeness measure_closeness(std::span<const Tile> tiles, const Motion& motion, float d0,
                            std::span<float> squared_distances) {
  std::array<std::array<float, 4>, 3> rows{};
  for (size_t axis = 0; axis < 3; ++axis) {
    std::ranges::copy(motion.rows[axis], rows[axis].begin());
  }
  const Vector scale = splat(d0 * d0);
  Vector tm_sum = splat(0);
  Closeness closeness;
  for (size_t i = 0; i < tiles.size(); ++i) {
    const Tile& tile = tiles[i];
    for (size_t atom = 0; atom < kTileSize; atom += hn::Lanes(kFloats)) {
      Vector squared = splat(0);
      for (size_t axis = 0; axis < 3; ++axis) {
        const Vector offset =
            hn::Sub(moved(rows[axis], tile.model, atom), load(tile.native, axis, atom));
        squared = hn::MulAdd(offset, offset, squared);
      }
      hn::StoreU(squared, kFloats, &squared_distances[i * kTileSize + atom]);
      const Vector term = hn::Div(scale, hn::Add(scale, squared));
      tm_sum = hn::Add(tm_sum, hn::IfThenZeroElse(hn::IsNaN(term), term));
      for (size_t k = 0; k < kGdtCutoffs.size(); ++k) {
        closeness.within[k] += count(hn::Le(squared, splat(kGdtCutoffs[k] * kGdtCutoffs[k])));
      }
    }
  }
  closeness.tm_sum = hn::ReduceSum(kFloats, tm_sum);
  return closeness;
}

}  // namespace
}  // namespace pleat::metrics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pleat::metrics {

HWY_EXPORT(check_distances);
Tally check_distances(const bio::Vec3& model, const bio::Vec3& native, Partners partners,
                      std::span<const Tile* const> tiles) {
  return HWY_DYNAMIC_DISPATCH(check_distances)(model, native, partners, tiles);
}

HWY_EXPORT(measure_closeness);
Closeness measure_closeness(std::span<const Tile> tiles, const Motion& motion, float d0,
                            std::span<float> squared_distances) {
  return HWY_DYNAMIC_DISPATCH(measure_closeness)(tiles, motion, d0, squared_distances);
}

}  // namespace pleat::metrics
#endif
