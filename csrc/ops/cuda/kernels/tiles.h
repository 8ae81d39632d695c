#pragma once

// What tensor-core kernels are made of. A block keeps tiles in shared memory. A warp keeps strips
// of 16 rows in registers, as floats (Strip) or as bfloat16 (Operand). Both have the layout of
// mma's accumulator, which is also that of its A, so one product feeds the next without a copy.

#include <bit>

#include "ops/cuda/kernels/arithmetic.h"

namespace pleat::ops::cuda::kernels {

inline constexpr int kStripRows = 16;

/// Rows are an odd number of vectors apart, which spreads any eight of them over all banks.
template <int Rows, int Columns>
struct alignas(16) Tile {
  static_assert(Columns % (2 * kVectorSize) == 0);
  Bfloat16 values[Rows][Columns + kVectorSize];
};

/// A thread's rank among the `Size` that share a copy.
template <int Size>
struct Team {
  unsigned rank;

  PLEAT_DEVICE static Team own() { return {static_cast<unsigned>(thread_index()) % Size}; }
};

/// The vectors of a tile that fall to this thread: those of one column, from `row` down.
template <int Rows, int Columns, int Size>
struct Share {
  static constexpr unsigned kAcross = std::bit_ceil(unsigned{Columns / kVectorSize});
  static constexpr int kRowsAtOnce = Size / kAcross;

  int row;
  int column;

  PLEAT_DEVICE explicit Share(Team<Size> team)
      : row(static_cast<int>(team.rank / kAcross)),
        column(static_cast<int>(team.rank % kAcross) * kVectorSize) {}

  /// Calls `body` with each vector's distance below `row`.
  template <typename Body>
  PLEAT_DEVICE void for_each(Body body) const {
    repeat<divide_up(Rows, kRowsAtOnce)>([&](int pass) {
      if (column < Columns && row + pass * kRowsAtOnce < Rows) {
        body(pass * kRowsAtOnce);
      }
    });
  }
};

/// Fills tiles from a matrix that moves on between them. Working out a thread's addresses anew for
/// each tile would take a third of attention's instructions.
template <int Rows, int Columns, int Size>
class Feed {
 public:
  PLEAT_DEVICE Feed(const Matrix& source, Team<Size> team)
      : share_(team),
        next_(source.at(share_.row, share_.column)),
        stride_(source.stride),
        rows_(share_.column < source.columns ? source.rows - share_.row : 0) {}

  /// Starts to fill a tile from the matrix's corner.
  PLEAT_DEVICE void fill(Tile<Rows, Columns>& tile) const {
    share_.for_each([&](int below) {
      copy_async(&tile.values[share_.row + below][share_.column], next_ + below * stride_,
                 below < rows_);
    });
  }

  PLEAT_DEVICE void move_down() {
    next_ += Rows * stride_;
    rows_ -= Rows;
  }

  /// To a matrix of the same shape that lies so many elements further.
  PLEAT_DEVICE void move_by(int64_t elements) { next_ += elements; }

 private:
  Share<Rows, Columns, Size> share_;
  const Bfloat16* next_;
  int64_t stride_;
  int rows_;
};

/// Starts to fill a tile from the corner of `source`.
template <int Rows, int Columns, int Size>
PLEAT_DEVICE void fetch(Tile<Rows, Columns>& tile, const Matrix& source, Team<Size> team) {
  Feed<Rows, Columns, Size>(source, team).fill(tile);
}

/// Starts to copy an object, with one vector from each of the first threads.
template <typename T, int Size>
PLEAT_DEVICE void fetch(T& object, const T* source, Team<Size> team) {
  static_assert(alignof(T) == sizeof(Pairs) && sizeof(T) <= Size * sizeof(Pairs));
  if (team.rank < sizeof(T) / sizeof(Pairs)) {
    copy_async(reinterpret_cast<Pairs*>(&object) + team.rank,
               reinterpret_cast<const Pairs*>(source) + team.rank, true);
  }
}

/// Writes a tile to the corner of `target`.
template <int Rows, int Columns, int Size>
PLEAT_DEVICE void flush(const Tile<Rows, Columns>& tile, const Matrix& target, Team<Size> team) {
  const Share<Rows, Columns, Size> share(team);
  share.for_each([&](int below) {
    if (const int row = share.row + below; target.holds(row, share.column)) {
      write(target.at(row, share.column), read<Pairs>(&tile.values[row][share.column]));
    }
  });
}

/// Runs `use` on each step's tiles while those of the next step arrive in the other stage. There
/// is a barrier before each step, and steps are fetched in order.
template <typename Stage, typename Fetch, typename Use>
PLEAT_DEVICE void pipeline(Stage (&stages)[2], int steps, Fetch fetch_step, Use use) {
  fetch_step(stages[0], 0);
  for (int step = 0; step < steps; ++step) {
    wait_for_copies();
    sync_block();
    if (step + 1 < steps) {
      fetch_step(stages[(step + 1) % 2], step + 1);
    }
    use(stages[step % 2], step);
  }
}

/// A lane holds parts of two rows of a strip, its halves 0 and 1. These place its value `index`.
PLEAT_DEVICE int half_of(int index) { return index / 2 % 2; }
PLEAT_DEVICE int row_in_half(int half) { return lane_index() / 4 + 8 * half; }
PLEAT_DEVICE int row_of(int index) { return row_in_half(half_of(index)); }
PLEAT_DEVICE int column_of(int index) { return index / 4 * 8 + lane_index() % 4 * 2 + index % 2; }

/// Sums and maxima over the four lanes that share a row.
PLEAT_DEVICE float sum_row(float value) { return sum_lanes(value, 1, 4); }
PLEAT_DEVICE float maximize_row(float value) {
  value = fmaxf(value, shuffle_xor(value, 1));
  return fmaxf(value, shuffle_xor(value, 2));
}

template <int Columns>
struct Strip {
  float values[Columns / 2] = {};

  PLEAT_DEVICE float& operator[](int index) { return values[index]; }
  PLEAT_DEVICE float operator[](int index) const { return values[index]; }
};

template <int Columns>
struct Operand {
  Pair pairs[Columns / 4] = {};

  PLEAT_DEVICE float operator[](int index) const { return unpack(pairs, index); }
};

/// Calls `body` with the index of each value that a lane holds of a strip.
template <int Columns, typename Body>
PLEAT_DEVICE void for_values(Body body) {
  repeat<Columns / 2>(body);
}

/// The strip whose values `value` gives for their indices.
template <int Columns, typename Value>
PLEAT_DEVICE Strip<Columns> make_strip(Value value) {
  Strip<Columns> strip;
  for_values<Columns>([&](int index) { strip[index] = value(index); });
  return strip;
}

/// The operand whose values `value` gives for their indices.
template <int Columns, typename Value>
PLEAT_DEVICE Operand<Columns> make_operand(Value value) {
  Operand<Columns> operand;
  repeat<Columns / 4>(
      [&](int pair) { operand.pairs[pair] = pack(value(2 * pair), value(2 * pair + 1)); });
  return operand;
}

template <int Columns>
PLEAT_DEVICE Operand<Columns> narrow(const Strip<Columns>& strip) {
  return make_operand<Columns>([&](int index) { return strip[index]; });
}

/// The corner of `source`, straight from global memory.
template <int Columns>
PLEAT_DEVICE Operand<Columns> load(const Matrix& source) {
  Operand<Columns> operand;
  repeat<Columns / 4>([&](int pair) {
    const int row = row_of(2 * pair);
    const int column = column_of(2 * pair);
    if (source.holds(row, column)) {
      operand.pairs[pair] = read<Pair>(source.at(row, column));
    }
  });
  return operand;
}

/// Whether a tile stands for the matrix that it stores or for the transpose. Rows and columns
/// that are given with it count in the matrix that it stands for.
enum class As { kStored, kTransposed };

/// Four 8 × 8 matrices of a tile. Each eight lanes give the corner of one.
template <As Reading, typename Source>
PLEAT_DEVICE Pairs load_quarters(const Source& tile, int row, int column) {
  if constexpr (Reading == As::kStored) {
    return load_matrices(&tile.values[row + lane_index() % 8][column]);
  } else {
    return load_matrices_transposed(&tile.values[column + lane_index() % 8][row]);
  }
}

/// The offsets of this lane's quarter in a 16 × 16 square, along the axis that the order of the
/// registers runs along first, and along the other.
PLEAT_DEVICE int quarter_minor() { return lane_index() / 8 % 2 * 8; }
PLEAT_DEVICE int quarter_major() { return lane_index() / 16 * 8; }

/// The strip that starts at a place in a tile.
template <int Columns, As Reading = As::kStored, typename Source>
PLEAT_DEVICE Operand<Columns> load(const Source& tile, int row, int column) {
  Operand<Columns> operand;
  repeat<Columns / 16>([&](int square) {
    const Pairs loaded =
        load_quarters<Reading>(tile, row + quarter_minor(), column + 16 * square + quarter_major());
    repeat<4>([&](int pair) { operand.pairs[4 * square + pair] = loaded.pairs[pair]; });
  });
  return operand;
}

/// sum += left × tile, where the tile is read from its stored row `first_row` on.
template <As Reading, int Columns, int Depth, typename Right>
PLEAT_DEVICE void multiply(Strip<Columns>& sum, const Operand<Depth>& left, const Right& tile,
                           int first_row = 0) {
  repeat<Depth / 16>([&](int step) {
    repeat<Columns / 16>([&](int square) {
      // Two B side by side. A pair of B runs down a column, so it is the transpose that is loaded.
      const int column = 16 * square + quarter_major();
      const int depth = 16 * step + quarter_minor();
      const Pairs right = Reading == As::kTransposed
                              ? load_quarters<As::kStored>(tile, first_row + column, depth)
                              : load_quarters<As::kTransposed>(tile, column, first_row + depth);
      repeat<2>([&](int side) {
        const Pair* b = side == 0 ? &right.pairs[0] : &right.pairs[2];
        multiply_accumulate(&sum.values[8 * square + 4 * side], &left.pairs[4 * step], b);
      });
    });
  });
}

/// Puts the transpose of an operand into a tile, from the tile's column `first` on.
template <int Columns, int TileColumns>
PLEAT_DEVICE void put_transposed(Tile<Columns, TileColumns>& tile, int first,
                                 const Operand<Columns>& operand) {
  for_values<Columns>([&](int index) {
    const auto bits = static_cast<uint16_t>(operand.pairs[index / 2] >> (index % 2 * 16));
    tile.values[column_of(index)][first + row_of(index)] = Bfloat16{bits};
  });
}

/// Writes an operand to the corner of `target` in whole vectors, through a tile of the warp's own.
template <int Columns, int Staged>
PLEAT_DEVICE void store(const Operand<Columns>& operand, const Matrix& target,
                        Tile<kStripRows, Staged>& staging) {
  static_assert(Columns % Staged == 0);
  repeat<Columns / Staged>([&](int piece) {
    sync_warp();
    repeat<Staged / 4>([&](int pair) {
      write(&staging.values[row_of(2 * pair)][column_of(2 * pair)],
            operand.pairs[piece * Staged / 4 + pair]);
    });
    sync_warp();
    flush(staging, target.from(0, piece * Staged), Team<kWarpSize>::own());
  });
}

/// Writes to `sums` the sum of each column of the strip whose values `value` gives.
template <int Columns, typename Value>
PLEAT_DEVICE void store_column_sums(float* sums, Value value) {
  repeat<Columns / 4>([&](int column) {
    const int index = column / 2 * 4 + column % 2;
    const float sum = sum_lanes(value(index) + value(index + 2), 4, kWarpSize);
    if (lane_index() < 4) {
      sums[column_of(index)] = sum;
    }
  });
}

}  // namespace pleat::ops::cuda::kernels
