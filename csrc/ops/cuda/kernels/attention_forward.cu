// Attention with a running softmax, which never stores a logit (Dao 2023, FlashAttention-2).

#include <cfloat>

#include "ops/cuda/kernels/attention_tiles.h"

namespace pleat::ops::cuda::kernels {
namespace {

/// The state of a warp's 16 queries after the keys seen so far.
template <int Channels>
struct RunningSoftmax {
  float maximum[2] = {-FLT_MAX, -FLT_MAX};  ///< Times log₂ e
  Strip<8> sums;                            ///< Of the weights, in every column
  Strip<Channels> output;

  /// Takes in a tile of logits, and returns their weights on the scale of `sums` and `output`.
  PLEAT_DEVICE Operand<kTile> weigh(const Strip<kTile>& logits) {
    float largest[2] = {-FLT_MAX, -FLT_MAX};
    for_values<kTile>([&](int index) {
      largest[half_of(index)] = fmaxf(largest[half_of(index)], logits[index]);
    });

    float decay[2];
    repeat<2>([&](int half) {
      const float raised = fmaxf(maximum[half], maximize_row(largest[half]) * kLog2E);
      decay[half] = fast_exp2(maximum[half] - raised);
      maximum[half] = raised;
    });
    for_values<8>([&](int index) { sums[index] *= decay[half_of(index)]; });
    for_values<Channels>([&](int index) { output[index] *= decay[half_of(index)]; });

    const Operand<kTile> weights = make_operand<kTile>(
        [&](int index) { return fast_exp2(logits[index] * kLog2E - maximum[half_of(index)]); });
    const Pair ones[2] = {pack(1, 1), pack(1, 1)};  // The tensor cores have time to spare.
    repeat<kTile / 16>([&](int square) {
      const int first = 4 * square;
      multiply_accumulate(sums.values, &weights.pairs[first], ones);
    });
    return weights;
  }
};

template <int Channels>
struct AttendKernel : TeamKernel<Channels, KeyTiles<Channels>> {
  Attention task;

  PLEAT_DEVICE void operator()(typename AttendKernel::Shared& shared) const {
    const Place place(task, task.query);
    const Operand<Channels> query = load<Channels>(place.strip(task.query));
    const Logits line(task, mask_at(task, place.line, 0)->alive);
    RunningSoftmax<Channels> state;

    const auto add = [&](const KeyTiles<Channels>& keys, const BiasTile& bias) {
      Strip<kTile> logits = masked_products<kTile>(query, keys, 0);
      line.complete(logits, load<kTile>(bias, strip_in_tile(), 0));
      const Operand<kTile> weights = state.weigh(logits);
      multiply<As::kStored>(state.output, weights, keys.second);
    };
    walk<As::kStored>(shared.stages, task, place,
                      feed_keys<Channels>(task, place.line, place.head, 0), add);

    float* saved = softmax_at(task, place.line, place.head, place.tile)->log2_sum + strip_in_tile();
    float factor[2];
    repeat<2>([&](int half) {
      const float sum = state.sums[2 * half];
      factor[half] = fast_reciprocal(sum);
      if (lane_index() % 4 == 0) {
        saved[row_in_half(half)] = state.maximum[half] + log2f(sum);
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
