#pragma once

// What the passes of attention share. Four warps, a team, own 64 queries or keys of one line and
// head, 16 each, and walk along the other dimension a tile at a time. Two teams whose lines have
// the same bias make a block, and share each tile of it.

#include "ops/cuda/kernels/attention.h"
#include "ops/cuda/kernels/tiles.h"

namespace pleat::ops::cuda::kernels {

inline constexpr int kTile = kAttentionTile;
inline constexpr int kTeamWarps = kTile / kStripRows;
inline constexpr int kTeamThreads = kTeamWarps * kWarpSize;
inline constexpr int kTeams = 2;
inline constexpr int kBlockThreads = kTeams * kTeamThreads;

PLEAT_ANYWHERE constexpr int tiles_of(const Heads& tensor) {
  return divide_up(tensor.first.rows, kTile);
}

PLEAT_DEVICE Team<kTeamThreads> own_team() { return Team<kTeamThreads>::own(); }
PLEAT_DEVICE int team_index() { return thread_index() / kTeamThreads; }

/// The first row of this warp's strip within its team's tile.
PLEAT_DEVICE int strip_in_tile() { return warp_index() % kTeamWarps * kStripRows; }

/// The block's index, from its last digit to its first, in a system of the given bases.
template <int Count>
struct Digits {
  int values[Count];

  PLEAT_DEVICE explicit Digits(const int (&bases)[Count - 1]) {
    auto rest = static_cast<unsigned>(block_index());
    repeat<Count - 1>([&](int digit) {
      values[digit] = static_cast<int>(rest % bases[digit]);
      rest /= bases[digit];
    });
    values[Count - 1] = static_cast<int>(rest);
  }

  PLEAT_DEVICE int operator[](int digit) const { return values[digit]; }
};

/// The line, head and tile that a team owns, in a grid made by launch_teams. A team that has no
/// line of its own repeats the other's work.
struct Place {
  int line;
  int bias;
  int head;
  int tile;

  PLEAT_DEVICE Place(const Attention& task, const Heads& owned) {
    const Digits<4> block({tiles_of(owned), task.heads, task.biases});
    tile = block[0];
    head = block[1];
    bias = block[2];
    const int own = (block[3] * kTeams + team_index()) * task.biases + bias;
    line = own < task.lines ? own : own - task.biases;
  }

  /// This warp's strip of a tensor.
  PLEAT_DEVICE Matrix strip(const Heads& tensor) const {
    return tensor.of(line, head).from(tile * kTile + strip_in_tile(), 0);
  }
};

template <typename Kernel>
void launch_teams(const Kernel& kernel, const Attention& task, const Heads& owned) {
  const int64_t lines = int64_t{divide_up(task.lines / task.biases, kTeams)} * task.biases;
  launch_kernel(kernel, lines * task.heads * tiles_of(owned));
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

PLEAT_DEVICE SoftmaxTile* softmax_at(const Attention& task, int line, int head, int tile) {
  return task.softmax + (int64_t{line} * task.heads + head) * tiles_of(task.query) + tile;
}

PLEAT_DEVICE const MaskTile* mask_at(const Attention& task, int line, int tile) {
  return task.mask + int64_t{line} * tiles_of(task.key) + tile;
}

/// What a team walks over: a tile of keys and their values with their MaskTile, or one of queries
/// and the gradients of their outputs with their SoftmaxTile. Narrow heads are padded with zeros.
template <int Channels, typename Notes>
struct Tiles {
  Tile<kTile, Channels> first;
  Tile<kTile, Channels> second;
  Notes notes;
};

template <int Channels>
using KeyTiles = Tiles<Channels, MaskTile>;

template <int Channels, typename Notes>
class TilesFeed {
 public:
  PLEAT_DEVICE TilesFeed(const Matrix& first, const Matrix& second, const Notes* notes)
      : first_(first, own_team()), second_(second, own_team()), notes_(notes) {}

  PLEAT_DEVICE void fill(Tiles<Channels, Notes>& tiles) const {
    first_.fill(tiles.first);
    second_.fill(tiles.second);
    fetch(tiles.notes, notes_, own_team());
  }

  PLEAT_DEVICE void move_down() {
    first_.move_down();
    second_.move_down();
    ++notes_;
  }

  PLEAT_DEVICE void move_by(int64_t first, int64_t second, int64_t notes) {
    first_.move_by(first);
    second_.move_by(second);
    notes_ += notes;
  }

 private:
  Feed<kTile, Channels, kTeamThreads> first_;
  Feed<kTile, Channels, kTeamThreads> second_;
  const Notes* notes_;
};

template <int Channels>
PLEAT_DEVICE TilesFeed<Channels, MaskTile> feed_keys(const Attention& task, int line, int head,
                                                     int tile) {
  return {task.key.of(line, head).from(tile * kTile, 0),
          task.value.of(line, head).from(tile * kTile, 0), mask_at(task, line, tile)};
}

using BiasTile = Tile<kTile, kTile>;

/// How the logits of a line are made: scale × query · key + bias. Those of a dead line are 0.
class Logits {
 public:
  PLEAT_DEVICE Logits(const Attention& task, bool alive)
      : scale_(alive ? task.scale : 0), one_(alive && task.bias.first.data ? 1 << 16 : 0) {}

  PLEAT_DEVICE float scale() const { return scale_; }

  /// Turns products that started from the mask's addend into logits.
  template <int Columns>
  PLEAT_DEVICE void complete(Strip<Columns>& products, const Operand<Columns>& bias) const {
    const float factor = fmaxf(scale_, 1e-30F);  // 0 would turn -∞ into NaN.
    for_values<Columns>([&](int index) {
      // As `unpack`, but a bias that is not wanted comes out as 0 at no further cost.
      const Pair pair = bias.pairs[index / 2];
      products[index] =
          products[index] * factor + as_float(index % 2 == 0 ? pair * one_ : pair & -one_);
    });
  }

 private:
  float scale_;
  uint32_t one_;  ///< In the upper half of a pair, or 0 without a bias
};

/// The resources of a pass in which each team walks over tiles of type `Walked`.
template <int Channels, typename Walked>
struct TeamKernel {
  static constexpr int kThreads = kBlockThreads;
  static constexpr int kResidentBlocks = Channels <= 32 ? 2 : 1;
  struct Stage {
    BiasTile bias;
    Walked teams[kTeams];
  };
  struct Shared {
    Stage stages[2];
    Tile<kStripRows, Channels> staging[kTeams * kTeamWarps];
  };
};

/// Walks a team along `feed`, calling `use` with each step's tiles and its tile of the bias, which
/// is not filled if there is none. It is read as transposed if the team owns keys.
template <As Reading, typename Stage, typename Walked, typename Use>
PLEAT_DEVICE void walk(Stage (&stages)[2], const Attention& task, const Place& place, Walked feed,
                       Use use) {
  const bool has_bias = task.bias.first.data != nullptr;
  const bool owns_queries = Reading == As::kStored;
  const int own = place.tile * kTile;
  const Matrix bias =
      has_bias ? task.bias.of(place.bias, place.head) : task.key.first;  // Or unread
  Feed<kTile, kTile, kBlockThreads> biases(
      bias.part<kTile, kTile>(owns_queries ? own : 0, owns_queries ? 0 : own),
      Team<kBlockThreads>::own());
  pipeline(
      stages, tiles_of(owns_queries ? task.key : task.query),
      [&](Stage& stage, int) {
        if (has_bias) {
          biases.fill(stage.bias);
        }
        biases.move_by(owns_queries ? kTile : kTile * bias.stride);
        feed.fill(stage.teams[team_index()]);
        feed.move_down();
      },
      [&](const Stage& stage, int) { use(stage.teams[team_index()], stage.bias); });
}

/// The products of a strip of queries with the keys from `first` on, and -∞ for hidden ones.
template <int Columns, int Channels>
PLEAT_DEVICE Strip<Columns> masked_products(const Operand<Channels>& query,
                                            const KeyTiles<Channels>& keys, int first) {
  Strip<Columns> products =
      make_strip<Columns>([&](int index) { return keys.notes.addend[first + column_of(index)]; });
  multiply<As::kTransposed>(products, query, keys.first, first);
  return products;
}

}  // namespace pleat::ops::cuda::kernels
