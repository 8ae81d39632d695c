// Three passes recompute the probabilities, and each owns what it sums: the first the queries'
// gradient, the second the keys' and values', the third the bias's. So there are no atomics, and
// the result is the same in every run.

#include "ops/cuda/kernels/attention_tiles.h"

namespace pleat::ops::cuda::kernels {
namespace {

/// A tile is worked through in slices of this many columns, which saves registers.
constexpr int kSlice = 16;
constexpr int kSlices = kTile / kSlice;

template <int Channels>
using QueryTiles = Tiles<Channels, SoftmaxTile>;

template <int Channels>
PLEAT_DEVICE TilesFeed<Channels, SoftmaxTile> feed_queries(const AttentionBackward& task, int line,
                                                           int head, int tile) {
  return {task.forward.query.of(line, head).from(tile * kTile, 0),
          task.output_gradient.of(line, head).from(tile * kTile, 0),
          softmax_at(task.forward, line, head, tile)};
}

PLEAT_DEVICE float probability(float logit, float log2_sum) {
  return fast_exp2(logit * kLog2E - log2_sum);
}

/// A warp's 16 queries.
template <int Channels>
struct QueryStrip {
  Operand<Channels> query;
  Operand<Channels> output_gradient;
  float log2_sum[2];
  float gradient_offset[2];

  /// The gradient of their logits for the slice of keys that starts at `first`.
  PLEAT_DEVICE Strip<kSlice> differentiate(const KeyTiles<Channels>& keys, int first,
                                           const Logits& line, const Operand<kSlice>& bias) const {
    Strip<kSlice> logits = masked_products<kSlice>(query, keys, first);
    Strip<kSlice> gradient =
        make_strip<kSlice>([&](int index) { return gradient_offset[half_of(index)]; });
    multiply<As::kTransposed>(gradient, output_gradient, keys.second, first);
    line.complete(logits, bias);
    for_values<kSlice>([&](int index) {
      gradient[index] *= probability(logits[index], log2_sum[half_of(index)]);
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

  /// Loads the warp's queries, and completes their SoftmaxTile for all three passes.
  PLEAT_DEVICE QueryStrip<Channels> prepare(const Place& place) const {
    QueryStrip<Channels> own{load<Channels>(place.strip(task.forward.query)),
                             load<Channels>(place.strip(task.output_gradient))};
    const Operand<Channels> output = load<Channels>(place.strip(task.forward.output));
    float sums[2] = {};
    for_values<Channels>(
        [&](int index) { sums[half_of(index)] += output[index] * own.output_gradient[index]; });

    SoftmaxTile& saved = *softmax_at(task.forward, place.line, place.head, place.tile);
    repeat<2>([&](int half) {
      const int row = strip_in_tile() + row_in_half(half);
      own.log2_sum[half] = saved.log2_sum[row];
      own.gradient_offset[half] = -sum_row(sums[half]);
      if (lane_index() % 4 == 0) {
        saved.gradient_offset[row] = own.gradient_offset[half];
      }
    });
    return own;
  }

  PLEAT_DEVICE void operator()(typename QueryGradientKernel::Shared& shared) const {
    const Attention& forward = task.forward;
    const Place place(forward, forward.query);
    const Logits line(forward, mask_at(forward, place.line, 0)->alive);
    const QueryStrip<Channels> own = prepare(place);
    Strip<Channels> gradient;
    const auto add = [&](const KeyTiles<Channels>& keys, const BiasTile& bias) {
      repeat<kSlices>([&](int slice) {
        const int first = slice * kSlice;
        const Strip<kSlice> logits =
            own.differentiate(keys, first, line, load<kSlice>(bias, strip_in_tile(), first));
        multiply<As::kStored>(gradient, narrow(logits), keys.first, first);
      });
    };
    walk<As::kStored>(shared.stages, forward, place,
                      feed_keys<Channels>(forward, place.line, place.head, 0), add);
    store(scaled(gradient, line.scale()), place.strip(task.query_gradient),
          shared.staging[warp_index()]);
  }
};

/// A warp's 16 keys. Its logits are transposed: a row for each key.
template <int Channels>
struct KeyStrip {
  Operand<Channels> key;
  Operand<Channels> value;
  float addend[2];
  Strip<Channels> key_gradient;
  Strip<Channels> value_gradient;

  /// Adds what the slice of queries that starts at `first` contributes.
  PLEAT_DEVICE void add(const QueryTiles<Channels>& queries, int first, const Logits& line,
                        const BiasTile& bias) {
    const SoftmaxTile& softmax = queries.notes;
    Strip<kSlice> weights = make_strip<kSlice>([&](int index) { return addend[half_of(index)]; });
    Strip<kSlice> gradient = make_strip<kSlice>(
        [&](int index) { return softmax.gradient_offset[first + column_of(index)]; });
    multiply<As::kTransposed>(weights, key, queries.first, first);
    multiply<As::kTransposed>(gradient, value, queries.second, first);
    line.complete(weights, load<kSlice, As::kTransposed>(bias, strip_in_tile(), first));
    for_values<kSlice>([&](int index) {
      weights[index] = probability(weights[index], softmax.log2_sum[first + column_of(index)]);
      gradient[index] *= weights[index];
    });
    multiply<As::kStored>(value_gradient, narrow(weights), queries.second, first);
    multiply<As::kStored>(key_gradient, narrow(gradient), queries.first, first);
  }
};

template <int Channels>
struct KeyGradientKernel : TeamKernel<Channels, QueryTiles<Channels>> {
  AttentionBackward task;

  PLEAT_DEVICE void operator()(typename KeyGradientKernel::Shared& shared) const {
    const Attention& forward = task.forward;
    const Place place(forward, forward.key);
    const MaskTile& mask = *mask_at(forward, place.line, place.tile);
    const Logits line(forward, mask.alive);
    const float* addend = mask.addend + strip_in_tile();
    KeyStrip<Channels> own{load<Channels>(place.strip(forward.key)),
                           load<Channels>(place.strip(forward.value)),
                           {addend[row_in_half(0)], addend[row_in_half(1)]}};
    const auto add = [&](const QueryTiles<Channels>& queries, const BiasTile& bias) {
      repeat<kSlices>([&](int slice) { own.add(queries, slice * kSlice, line, bias); });
    };
    walk<As::kTransposed>(shared.stages, forward, place,
                          feed_queries<Channels>(task, place.line, place.head, 0), add);
    auto& staging = shared.staging[warp_index()];
    store(scaled(own.key_gradient, line.scale()), place.strip(task.key_gradient), staging);
    store(narrow(own.value_gradient), place.strip(task.value_gradient), staging);
  }
};

/// A block is one team. It owns a tile of the bias and walks over the lines of one group.
template <int Channels>
struct BiasGradientKernel {
  static constexpr int kThreads = kTeamThreads;
  static constexpr int kResidentBlocks = Channels <= 32 ? 3 : 2;
  struct Stage {
    QueryTiles<Channels> queries;
    KeyTiles<Channels> keys;
  };
  struct Shared {
    Stage stages[2];
    BiasTile bias;
  };

  AttentionBackward task;

  /// The probabilities of a dead line come out as 0, so that it adds nothing.
  PLEAT_DEVICE static QueryStrip<Channels> strip_of(const QueryTiles<Channels>& tiles, bool alive) {
    QueryStrip<Channels> own{load<Channels>(tiles.first, strip_in_tile(), 0),
                             load<Channels>(tiles.second, strip_in_tile(), 0)};
    repeat<2>([&](int half) {
      const int row = strip_in_tile() + row_in_half(half);
      own.log2_sum[half] = alive ? tiles.notes.log2_sum[row] : INFINITY;
      own.gradient_offset[half] = tiles.notes.gradient_offset[row];
    });
    return own;
  }

  PLEAT_DEVICE void operator()(Shared& shared) const {
    const Attention& forward = task.forward;
    const int query_tiles = tiles_of(forward.query);
    const int key_tiles = tiles_of(forward.key);
    const Digits<4> block({key_tiles, query_tiles, forward.heads});
    const auto [key_tile, query_tile, head, group] = block.values;
    const int row = query_tile * kTile + strip_in_tile();
    const int column = key_tile * kTile;

    const Matrix biases = forward.bias.of(group % forward.biases, head);
    const Logits line(forward, /*alive=*/true);
    fetch(shared.bias, biases.part<kTile, kTile>(query_tile * kTile, column), own_team());
    auto queries = feed_queries<Channels>(task, group, head, query_tile);
    auto keys = feed_keys<Channels>(forward, group, head, key_tile);
    Strip<kTile> sums;
    pipeline(
        shared.stages, divide_up(forward.lines - group, task.bias_groups),
        [&](Stage& stage, int) {
          const int64_t lines = task.bias_groups;
          queries.fill(stage.queries);
          queries.move_by(lines * forward.query.line_stride,
                          lines * task.output_gradient.line_stride,
                          lines * forward.heads * query_tiles);
          keys.fill(stage.keys);
          keys.move_by(lines * forward.key.line_stride, lines * forward.value.line_stride,
                       lines * key_tiles);
        },
        [&](const Stage& stage, int) {
          const QueryStrip<Channels> own = strip_of(stage.queries, stage.keys.notes.alive);
          repeat<kSlices>([&](int slice) {
            const Strip<kSlice> gradient =
                own.differentiate(stage.keys, slice * kSlice, line,
                                  load<kSlice>(shared.bias, strip_in_tile(), slice * kSlice));
            for_values<kSlice>(
                [&](int index) { sums[slice * kSlice / 2 + index] += gradient[index]; });
          });
        });

    const int64_t first_row = (int64_t{group} * forward.heads + head) * biases.rows + row;
    float* target = task.bias_gradient + first_row * biases.columns + column;
    for_values<kTile>([&](int index) {
      target[row_of(index) * biases.columns + column_of(index)] = sums[index];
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
