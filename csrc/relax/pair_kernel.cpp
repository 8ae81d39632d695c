#include "relax/pair_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "relax/pair_kernel.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pleat::relax::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kAtomTile> kFloats;
using Vector = hn::Vec<decltype(kFloats)>;

HWY_INLINE Vector splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vector load(const float* values) { return hn::LoadU(kFloats, values); }

/// One axis of an atom's pairs. It keeps pointers, which the stores cannot be taken to change.
struct Axis {
  HWY_INLINE Axis(size_t atom, const std::vector<float>& along, std::vector<float>& forces_along)
      : own(splat(along[atom])),
        own_force(splat(0)),
        positions(along.data()),
        forces(forces_along.data()) {}

  HWY_INLINE Vector offset(size_t others) const { return hn::Sub(load(positions + others), own); }

  HWY_INLINE void push_apart(size_t others, Vector force) {
    hn::StoreU(hn::Add(load(forces + others), force), kFloats, forces + others);
    own_force = hn::Sub(own_force, force);
  }

  Vector own;
  Vector own_force;
  const float* positions;
  float* forces;
};

float add_pairs_of(size_t atom, const Coordinates& positions, const PairParameters& parameters,
                   std::span<const float> counted, Coordinates& forces) {
  Axis x(atom, positions[0], forces[0]);
  Axis y(atom, positions[1], forces[1]);
  Axis z(atom, positions[2], forces[2]);
  const float* charges = parameters.charge.data();
  const float* radii = parameters.radius.data();
  const float* depths = parameters.depth.data();
  const Vector charge = splat(charges[atom]);
  const Vector radius = splat(radii[atom]);
  const Vector depth = splat(depths[atom]);
  Vector energy = splat(0);
  const size_t first = atom - atom % kAtomTile;
  for (size_t others = first; others < counted.size(); others += hn::Lanes(kFloats)) {
    const auto is_later = hn::Gt(hn::Iota(kFloats, others), splat(static_cast<float>(atom)));
    const auto counts = hn::And(is_later, hn::Ne(load(&counted[others]), splat(0)));
    const Vector dx = x.offset(others);
    const Vector dy = y.offset(others);
    const Vector dz = z.offset(others);
    const Vector distance = hn::Sqrt(hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::Mul(dz, dz))));
    const Vector inverse = hn::IfThenElseZero(counts, hn::Div(splat(1), distance));

    const Vector coulomb = hn::Mul(hn::Mul(charge, load(charges + others)), inverse);
    const Vector ratio = hn::Mul(hn::Add(radius, load(radii + others)), inverse);
    const Vector square = hn::Mul(ratio, ratio);
    const Vector sixth = hn::Mul(hn::Mul(square, square), square);
    const Vector attraction = hn::Mul(hn::Mul(depth, load(depths + others)), sixth);
    energy = hn::Add(energy, hn::MulAdd(attraction, hn::Sub(sixth, splat(1)), coulomb));

    // -dE/dr over r
    const Vector push =
        hn::Mul(hn::MulAdd(attraction, hn::MulSub(sixth, splat(12), splat(6)), coulomb),
                hn::Mul(inverse, inverse));
    x.push_apart(others, hn::Mul(push, dx));
    y.push_apart(others, hn::Mul(push, dy));
    z.push_apart(others, hn::Mul(push, dz));
  }
  for (const Axis* axis : {&x, &y, &z}) {
    axis->forces[atom] += hn::ReduceSum(kFloats, axis->own_force);
  }
  return hn::ReduceSum(kFloats, energy);
}

}  // namespace
}  // namespace pleat::relax::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pleat::relax {

HWY_EXPORT(add_pairs_of);
float add_pairs_of(size_t atom, const Coordinates& positions, const PairParameters& parameters,
                   std::span<const float> counted, Coordinates& forces) {
  return HWY_DYNAMIC_DISPATCH(add_pairs_of)(atom, positions, parameters, counted, forces);
}

}  // namespace pleat::relax
#endif
