#pragma once

// What the passes of attention share. Four warps, a team, own 64 queries or keys of one line and
// head, 16 each, and walk along the other dimension a tile at a time. Two teams with neighbouring
// lines make a block where they can share each tile of the bias.

#include "ops/cuda/kernels/attention.h"
#include "ops/cuda/kernels/tiles.h"

namespace pleat::ops::cuda::kernels {

inline constexpr int kTile = kAttentionTile;
inline constexpr int kTeamWarps = kTile / kStripRows;
inline constexpr int kTeamThreads = kTeamWarps * kWarpSize;
inline constexpr int kMostTeams = 2;

PLEAT_ANYWHERE constexpr int tiles_of(const Heads& tensor) {
  return divide_up(tensor.first.rows, kTile);
}

PLEAT_DEVICE Team<kTeamThreads> own_team() { return Team<kTeamThreads>::own(); }
PLEAT_DEVICE int team_index() { return thread_index() / kTeamThreads; }

/// The first row of this warp's strip within its team's tile.
PLEAT_DEVICE int strip_in_tile() { return warp_index() % kTeamWarps * kStripRows; }

/// The line, head and tile that a team owns, in a grid made by launch_teams.
struct Place {
  int line;
  int head;
  int tile;

  PLEAT_DEVICE Place(int heads, int tiles)
      : line(block_index() / tiles / heads * (thread_count() / kTeamThreads) + team_index()),
        head(block_index() / tiles % heads),
        tile(block_index() % tiles) {}

  /// This warp's strip of a tensor.
  PLEAT_DEVICE Matrix strip(const Heads& tensor) const {
    return tensor.of(line, head).from(tile * kTile + strip_in_tile(), 0);
  }
};

template <typename Kernel>
void launch_teams(const Kernel& kernel, const Attention& task, const Heads& owned) {
  const bool paired = task.bias.first.data && task.bias.line_stride == 0 && task.lines % 2 == 0;
  const int teams = paired ? kMostTeams : 1;
  launch_kernel(kernel, int64_t{task.lines / teams} * task.heads * tiles_of(owned),
                teams * kTeamThreads);
}

/// Calls the template `body` with the least width of kernels that holds the task's heads.
template <typename Body>
void with_channels(const Attention& task, Body body) {
  const int channels = task.query.first.columns;
  if (channels <= 16) {
    body.template operator()<16>();
  } else if (channels <= 32) {
    body.template operator()<32>();
  } else {
    body.template operator()<kWidestHead>();
  }
}

PLEAT_DEVICE Softmax* softmax_at(const Attention& task, int line, int head, int tile) {
  return task.softmax + ((int64_t{line} * task.heads + head) * tiles_of(task.query) + tile) * kTile;
}

PLEAT_DEVICE const float* key_mask_at(const Attention& task, int line, int tile) {
  return task.key_mask + (int64_t{line} * tiles_of(task.key) + tile) * kTile;
}

PLEAT_DEVICE float logit(const Attention& task, float product, float bias, float mask) {
  const float kept = product * task.scale + bias;
  const float masked = mask + task.masked_logit;
  return mask > 0 ? kept : masked;
}

/// Narrower heads than `Channels` are padded with zeros.
template <int Channels>
struct KeyTiles {
  Tile<kTile, Channels> key;
  Tile<kTile, Channels> value;
  float mask[kTile];

  PLEAT_DEVICE void fetch_at(const Attention& task, int line, int head, int tile) {
    fetch(key, task.key.of(line, head).from(tile * kTile, 0), own_team());
    fetch(value, task.value.of(line, head).from(tile * kTile, 0), own_team());
    fetch(mask, key_mask_at(task, line, tile), own_team());
  }
};

struct BiasTile {
  Tile<kTile, kTile> tile;

  PLEAT_DEVICE void fetch_at(const Attention& task, const Place& place, int queries, int keys) {
    if (!task.bias.first.data) {
      return;
    }
    const Matrix whole = task.bias.of(place.line, place.head);
    const Matrix source = whole.part<kTile, kTile>(queries * kTile, keys * kTile);
    if (thread_count() == kTeamThreads) {
      fetch(tile, source, own_team());
    } else {
      fetch(tile, source, Team<kMostTeams * kTeamThreads>::own());
    }
  }

  /// This warp's strip from `column` on, or zeros if there is no bias.
  template <int Columns, As Reading = As::kStored>
  PLEAT_DEVICE Operand<Columns> strip(const Attention& task, int column) const {
    return task.bias.first.data ? load<Columns, Reading>(tile, strip_in_tile(), column)
                                : Operand<Columns>{};
  }
};

/// The resources of a pass in which each team walks over tiles of type `Walked`.
template <int Channels, typename Walked>
struct TeamKernel {
  static constexpr int kThreads = kMostTeams * kTeamThreads;
  static constexpr int kResidentBlocks = Channels <= 32 ? 2 : 1;
  struct Stage {
    BiasTile bias;
    Walked teams[kMostTeams];
  };
  struct Shared {
    Stage stages[2];
    Tile<kStripRows, Channels> staging[kMostTeams * kTeamWarps];
  };
};

/// Walks a team that owns queries over the keys, calling `use` with each step's tiles.
template <typename Stage, typename Use>
PLEAT_DEVICE void walk_keys(Stage (&stages)[2], const Attention& task, const Place& place,
                            Use use) {
  pipeline(
      stages, tiles_of(task.key),
      [&](Stage& stage, int tile) {
        stage.bias.fetch_at(task, place, place.tile, tile);
        stage.teams[team_index()].fetch_at(task, place.line, place.head, tile);
      },
      [&](const Stage& stage, int) { use(stage.teams[team_index()], stage.bias); });
}

}  // namespace pleat::ops::cuda::kernels
