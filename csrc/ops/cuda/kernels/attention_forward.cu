// Attention with a running softmax, which never stores a logit (Dao 2023, FlashAttention-2).

#include <cfloat>

#include "ops/cuda/kernels/attention_tiles.h"

namespace pleat::ops::cuda::kernels {
namespace {

/// The state of a warp's 16 queries after the keys seen so far.
template <int Channels>
struct RunningSoftmax {
  float maximum[2] = {-FLT_MAX, -FLT_MAX};
  float sum[2] = {};  ///< This lane's share
  Strip<Channels> output;

  /// Takes in a tile of logits, and returns their weights on the scale of `sum` and `output`.
  PLEAT_DEVICE Operand<kTile> weigh(Strip<kTile>& logits) {
    float raised[2] = {maximum[0], maximum[1]};
    for_values<kTile>(
        [&](int index) { raised[half_of(index)] = fmaxf(raised[half_of(index)], logits[index]); });

    float decay[2];
    repeat<2>([&](int half) {
      raised[half] = maximize_row(raised[half]);
      decay[half] = fast_exp2((maximum[half] - raised[half]) * kLog2E);
      maximum[half] = raised[half];
      sum[half] *= decay[half];
    });
    for_values<Channels>([&](int index) { output[index] *= decay[half_of(index)]; });

    for_values<kTile>([&](int index) {
      logits[index] = fast_exp2((logits[index] - maximum[half_of(index)]) * kLog2E);
      sum[half_of(index)] += logits[index];
    });
    return narrow(logits);
  }
};

template <int Channels>
struct AttendKernel : TeamKernel<Channels, KeyTiles<Channels>> {
  Attention task;

  PLEAT_DEVICE void operator()(typename AttendKernel::Shared& shared) const {
    const Place place(task.heads, tiles_of(task.query));
    const Operand<Channels> query = load<Channels>(place.strip(task.query));
    RunningSoftmax<Channels> state;

    walk_keys(
        shared.stages, task, place, [&](const KeyTiles<Channels>& keys, const BiasTile& tile) {
          Strip<kTile> logits;
          multiply<As::kTransposed>(logits, query, keys.key);
          const Operand<kTile> bias = tile.strip<kTile>(task, 0);
          for_values<kTile>([&](int index) {
            logits[index] = logit(task, logits[index], bias[index], keys.mask[column_of(index)]);
          });
          const Operand<kTile> weights = state.weigh(logits);
          multiply<As::kStored>(state.output, weights, keys.value);
        });

    Softmax* saved = softmax_at(task, place.line, place.head, place.tile) + strip_in_tile();
    float factor[2];
    repeat<2>([&](int half) {
      const float sum = sum_row(state.sum[half]);
      factor[half] = fast_reciprocal(sum);
      if (lane_index() % 4 == 0) {
        saved[row_in_half(half)] = {state.maximum[half], log2f(sum), 0};
      }
    });
    for_values<Channels>([&](int index) { state.output[index] *= factor[half_of(index)]; });
    store(narrow(state.output), place.strip(task.output), shared.staging[warp_index()]);
  }
};

}  // namespace

void launch(const Attention& arguments) {
  with_channels(arguments, [&]<int Channels>() {
    launch_teams(AttendKernel<Channels>{{}, arguments}, arguments, arguments.query);
  });
}

}  // namespace pleat::ops::cuda::kernels
