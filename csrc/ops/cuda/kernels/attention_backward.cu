// Three passes recompute the probabilities, and each owns what it sums: the first the queries'
// gradient, the second the keys' and values', the third the bias's. So there are no atomics, and
// the result is the same in every run.

#include "ops/cuda/kernels/attention_tiles.h"

namespace pleat::ops::cuda::kernels {
namespace {

/// A tile is worked through in slices of this many columns, which saves registers.
constexpr int kSlice = 16;

PLEAT_DEVICE float probability(float logit, const Softmax& softmax) {
  return fast_exp2((logit - softmax.maximum) * kLog2E - softmax.log2_sum);
}

/// A masked key has weight in a fully masked row, but its logit is a constant.
PLEAT_DEVICE float logit_gradient(float probability, float probability_gradient, float mask,
                                  const Softmax& softmax) {
  return mask > 0 ? probability * (probability_gradient - softmax.mean_gradient) : 0;
}

template <int Channels>
struct QueryTiles {
  Tile<kTile, Channels> query;
  Tile<kTile, Channels> output_gradient;
  Softmax softmax[kTile];

  PLEAT_DEVICE void fetch_at(const AttentionBackward& task, int line, int head, int tile) {
    fetch(query, task.forward.query.of(line, head).from(tile * kTile, 0), own_team());
    fetch(output_gradient, task.output_gradient.of(line, head).from(tile * kTile, 0), own_team());
    fetch(softmax, softmax_at(task.forward, line, head, tile), own_team());
  }
};

/// A warp's 16 queries.
template <int Channels>
struct QueryStrip {
  Operand<Channels> query;
  Operand<Channels> output_gradient;
  Softmax softmax[2];

  /// The gradient of their logits for the slice of keys that starts at `first`.
  PLEAT_DEVICE Strip<kSlice> differentiate(const Attention& task, const KeyTiles<Channels>& keys,
                                           int first, const Operand<kSlice>& bias) const {
    Strip<kSlice> products;
    Strip<kSlice> gradient;
    multiply<As::kTransposed>(products, query, keys.key, first);
    multiply<As::kTransposed>(gradient, output_gradient, keys.value, first);
    for_values<kSlice>([&](int index) {
      const float mask = keys.mask[first + column_of(index)];
      const Softmax& row = softmax[half_of(index)];
      const float weight = probability(logit(task, products[index], bias[index], mask), row);
      gradient[index] = logit_gradient(weight, gradient[index], mask, row);
    });
    return gradient;
  }
};

template <int Channels>
PLEAT_DEVICE Operand<Channels> scaled(const Strip<Channels>& strip, float scale) {
  return make_operand<Channels>([&](int index) { return strip[index] * scale; });
}

template <int Channels>
struct QueryGradientKernel : TeamKernel<Channels, KeyTiles<Channels>> {
  AttentionBackward task;

  /// Loads the warp's queries, and completes their Softmax for all three passes.
  PLEAT_DEVICE QueryStrip<Channels> prepare(const Place& place) const {
    QueryStrip<Channels> own{load<Channels>(place.strip(task.forward.query)),
                             load<Channels>(place.strip(task.output_gradient))};
    const Operand<Channels> output = load<Channels>(place.strip(task.forward.output));
    float sums[2] = {};
    for_values<Channels>(
        [&](int index) { sums[half_of(index)] += output[index] * own.output_gradient[index]; });

    Softmax* strip = softmax_at(task.forward, place.line, place.head, place.tile) + strip_in_tile();
    repeat<2>([&](int half) {
      Softmax& saved = strip[row_in_half(half)];
      own.softmax[half] = {saved.maximum, saved.log2_sum, sum_row(sums[half])};
      if (lane_index() % 4 == 0) {
        saved.mean_gradient = own.softmax[half].mean_gradient;
      }
    });
    return own;
  }

  PLEAT_DEVICE void operator()(typename QueryGradientKernel::Shared& shared) const {
    const Attention& forward = task.forward;
    const Place place(forward.heads, tiles_of(forward.query));
    const QueryStrip<Channels> own = prepare(place);
    Strip<Channels> gradient;
    const auto add = [&](const KeyTiles<Channels>& keys, const BiasTile& bias) {
      for (int first = 0; first < kTile; first += kSlice) {
        const Strip<kSlice> logits =
            own.differentiate(forward, keys, first, bias.strip<kSlice>(forward, first));
        multiply<As::kStored>(gradient, narrow(logits), keys.key, first);
      }
    };
    walk_keys(shared.stages, forward, place, add);
    store(scaled(gradient, forward.scale), place.strip(task.query_gradient),
          shared.staging[warp_index()]);
  }
};

/// A warp's 16 keys. Its logits are transposed: a row for each key.
template <int Channels>
struct KeyStrip {
  Operand<Channels> key;
  Operand<Channels> value;
  float mask[2];
  Strip<Channels> key_gradient;
  Strip<Channels> value_gradient;

  /// Adds what the slice of queries that starts at `first` contributes.
  PLEAT_DEVICE void add(const Attention& task, const QueryTiles<Channels>& queries, int first,
                        const Operand<kSlice>& bias) {
    Strip<kSlice> weights;
    Strip<kSlice> gradient;
    multiply<As::kTransposed>(weights, key, queries.query, first);
    multiply<As::kTransposed>(gradient, value, queries.output_gradient, first);
    for_values<kSlice>([&](int index) {
      const float kept = mask[half_of(index)];
      const Softmax softmax = queries.softmax[first + column_of(index)];
      weights[index] = probability(logit(task, weights[index], bias[index], kept), softmax);
      gradient[index] = logit_gradient(weights[index], gradient[index], kept, softmax);
    });
    multiply<As::kStored>(value_gradient, narrow(weights), queries.output_gradient, first);
    multiply<As::kStored>(key_gradient, narrow(gradient), queries.query, first);
  }
};

template <int Channels>
struct KeyGradientKernel : TeamKernel<Channels, QueryTiles<Channels>> {
  using Stage = typename KeyGradientKernel::TeamKernel::Stage;

  AttentionBackward task;

  PLEAT_DEVICE void operator()(typename KeyGradientKernel::Shared& shared) const {
    const Attention& forward = task.forward;
    const Place place(forward.heads, tiles_of(forward.key));
    const float* mask = key_mask_at(forward, place.line, place.tile) + strip_in_tile();
    KeyStrip<Channels> own{load<Channels>(place.strip(forward.key)),
                           load<Channels>(place.strip(forward.value)),
                           {mask[row_in_half(0)], mask[row_in_half(1)]}};
    pipeline(
        shared.stages, tiles_of(forward.query),
        [&](Stage& stage, int tile) {
          stage.bias.fetch_at(forward, place, tile, place.tile);
          stage.teams[team_index()].fetch_at(task, place.line, place.head, tile);
        },
        [&](const Stage& stage, int) {
          const BiasTile& bias = stage.bias;
          for (int first = 0; first < kTile; first += kSlice) {
            own.add(forward, stage.teams[team_index()], first,
                    bias.strip<kSlice, As::kTransposed>(forward, first));
          }
        });
    auto& staging = shared.staging[warp_index()];
    store(scaled(own.key_gradient, forward.scale), place.strip(task.key_gradient), staging);
    store(narrow(own.value_gradient), place.strip(task.value_gradient), staging);
  }
};

/// A block is one team. It owns a tile of the bias and walks over the lines of one group.
template <int Channels>
struct BiasGradientKernel {
  static constexpr int kThreads = kTeamThreads;
  static constexpr int kResidentBlocks = Channels <= 32 ? 3 : 2;
  static constexpr int kSlices = kTile / kSlice;
  struct Stage {
    QueryTiles<Channels> queries;
    KeyTiles<Channels> keys;
  };
  struct Shared {
    Stage stages[2];
  };

  AttentionBackward task;

  PLEAT_DEVICE static QueryStrip<Channels> strip_of(const QueryTiles<Channels>& tiles) {
    const int row = strip_in_tile();
    return {load<Channels>(tiles.query, row, 0),
            load<Channels>(tiles.output_gradient, row, 0),
            {tiles.softmax[row + row_in_half(0)], tiles.softmax[row + row_in_half(1)]}};
  }

  PLEAT_DEVICE void operator()(Shared& shared) const {
    const Attention& forward = task.forward;
    const int key_tiles = tiles_of(forward.key);
    const int tiles = tiles_of(forward.query) * key_tiles;
    const Place place(forward.heads, tiles);
    const int group = place.line;
    const int query_tile = place.tile / key_tiles;
    const int key_tile = place.tile % key_tiles;
    const int row = query_tile * kTile + strip_in_tile();
    const int column = key_tile * kTile;

    const Matrix biases = forward.bias.of(group, place.head);
    Operand<kSlice> bias[kSlices];
    Strip<kSlice> sums[kSlices];
    repeat<kSlices>([&](int slice) {
      bias[slice] = load<kSlice>(biases.part<kStripRows, kSlice>(row, column + slice * kSlice));
    });
    pipeline(
        shared.stages, divide_up(forward.lines - group, task.bias_groups),
        [&](Stage& stage, int step) {
          const int line = group + step * task.bias_groups;
          stage.queries.fetch_at(task, line, place.head, query_tile);
          stage.keys.fetch_at(forward, line, place.head, key_tile);
        },
        [&](const Stage& stage, int) {
          const QueryStrip<Channels> own = strip_of(stage.queries);
          repeat<kSlices>([&](int slice) {
            const Strip<kSlice> gradient =
                own.differentiate(forward, stage.keys, slice * kSlice, bias[slice]);
            for_values<kSlice>([&](int index) { sums[slice][index] += gradient[index]; });
          });
        });

    const int64_t first_row = (int64_t{group} * forward.heads + place.head) * biases.rows + row;
    repeat<kSlices>([&](int slice) {
      const int first_column = column + slice * kSlice;
      float* target = task.bias_gradient + first_row * biases.columns + first_column;
      for_values<kSlice>([&](int index) {
        target[row_of(index) * biases.columns + column_of(index)] = sums[slice][index];
      });
    });
  }
};

template <int Channels>
void launch_passes(const AttentionBackward& task) {
  const Attention& forward = task.forward;
  launch_teams(QueryGradientKernel<Channels>{{}, task}, forward, forward.query);
  launch_teams(KeyGradientKernel<Channels>{{}, task}, forward, forward.key);
  if (task.bias_gradient) {
    const int64_t tiles = int64_t{tiles_of(forward.query)} * tiles_of(forward.key);
    launch_kernel(BiasGradientKernel<Channels>{task}, tiles * forward.heads * task.bias_groups);
  }
}

}  // namespace

void launch(const AttentionBackward& arguments) {
  with_channels(arguments.forward, [&]<int Channels>() { launch_passes<Channels>(arguments); });
}

}  // namespace pleat::ops::cuda::kernels
