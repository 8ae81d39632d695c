#pragma once

#include <array>
#include <span>
#include <vector>

namespace pleat::relax {

/// Arrays over atoms are padded to a multiple of this.
inline constexpr size_t kAtomTile = 16;

using Coordinates = std::array<std::vector<float>, 3>;  ///< [axis][atom]

/// Scaled so that a pair's energy at a distance r, in kJ/mol and nm, is
///   charge charge' / r + depth depth' (s¹² - s⁶), where s = (radius + radius') / r.
struct PairParameters {
  std::vector<float> charge;
  std::vector<float> radius;
  std::vector<float> depth;
};

/// The energy between `atom` and each later atom whose entry in `counted` is not 0. Adds the forces
/// on both to `forces`.
float add_pairs_of(size_t atom, const Coordinates& positions, const PairParameters& parameters,
                   std::span<const float> counted, Coordinates& forces);

}  // namespace pleat::relax
