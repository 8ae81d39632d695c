#pragma once

#include "metrics/superposition.h"
#include "metrics/tally.h"

/// The inner loops of lDDT and TM-score, in the widest vectors that the processor has.
namespace pleat::metrics {

inline constexpr size_t kTileSize = 16;
inline constexpr bio::Vec3 kNowhere{NAN, NAN, NAN};

/// Atoms' positions in the model and the native, each [axis][atom]. An absent one is kNowhere, so
/// that it passes no comparison.
struct alignas(64) Tile {
  using Positions = std::array<std::array<float, kTileSize>, 3>;

  Positions model;
  Positions native;
  std::array<int32_t, kTileSize> label{};

  Tile() {
    for (size_t atom = 0; atom < kTileSize; ++atom) {
      place(atom, kNowhere, kNowhere);
    }
  }

  void place(size_t atom, const bio::Vec3& in_model, const bio::Vec3& in_native) {
    for (size_t axis = 0; axis < 3; ++axis) {
      model[axis][atom] = in_model[axis];
      native[axis][atom] = in_native[axis];
    }
  }
};

/// Chooses atoms by their labels.
struct Partners {
  int32_t below;
  int32_t except;
};

/// lDDT's checks on the distances from one atom to its `partners` in `tiles`.
Tally check_distances(const bio::Vec3& model, const bio::Vec3& native, Partners partners,
                      std::span<const Tile* const> tiles);

inline constexpr std::array<float, 5> kGdtCutoffs{0.5, 1, 2, 4, 8};  ///< Å

/// How near a motion brings the model's atoms to the native's.
struct Closeness {
  float tm_sum = 0;                                  ///< Σ 1 / (1 + (d / d0)²)
  std::array<int64_t, kGdtCutoffs.size()> within{};  ///< The atoms within each cutoff
};

/// Also writes each atom's d² to `squared_distances`, which is [tile, kTileSize].
Closeness measure_closeness(std::span<const Tile> tiles, const Motion& motion, float d0,
                            std::span<float> squared_distances);

}  // namespace pleat::metrics
