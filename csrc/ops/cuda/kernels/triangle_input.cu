// The first stage of triangle multiplication: from the input to the left and right planes.

#include "ops/cuda/kernels/triangle_tiles.h"

namespace pleat::ops::cuda::kernels {
namespace {

constexpr int kWarps = 8;
using InputBlock = TokenBlock<kWarps>;

template <int Width>
struct InputKernel : InputBlock {
  static constexpr int kResidentBlocks = 2;
  struct Shared {
    WeightTiles<Width> stages[2];
    Tile<kChunk, kTokens> planes;
    Staging staging[kWarps];
  };

  TriangleInput task;

  PLEAT_DEVICE void operator()(Shared& shared) const {
    const Operand<Width> normed = normalize(load<Width>(strip<Width>(task.input, 0)), task.norm);
    store(normed, strip<Width>(task.normed, 0), shared.staging[warp_index()]);
    pipeline(
        shared.stages, 2 * Width / kChunk,
        [&](WeightTiles<Width>& weights, int step) {
          weights.fetch_at(task.weights, chunk_of<Width>(kLeft, kLeftGate, step), team());
        },
        [&](const WeightTiles<Width>& weights, int step) {
          const float* mask = task.mask + first_token();
          const Chunk chunk = chunk_of<Width>(kLeft, kLeftGate, step);
          const Gated gated = weights.project(normed, normed, task.weights.bias, chunk);
          const Operand<kChunk> masked = make_operand<kChunk>([&](int index) {
            return mask[row_of(index)] * gated.gate[index] * gated.value[index];
          });
          put_transposed(shared.planes, strip_in_block(), masked);
          sync_block();
          flush(shared.planes, planes<kChunk>(task.planes, step * kChunk), team());
        });
  }
};

template <int Width>
struct InputBackwardKernel : InputBlock {
  static constexpr int kResidentBlocks = 2;
  struct Stage {
    WeightTiles<Width> weights;
    Tile<kChunk, kTokens> gradient;
  };
  struct Shared {
    Stage stages[2];
    Staging staging[kWarps];
  };

  TriangleInputBackward task;

  PLEAT_DEVICE void operator()(Shared& shared) const {
    const Operand<Width> normed = load<Width>(strip<Width>(task.normed, 0));
    pipeline(
        shared.stages, 2 * Width / kChunk,
        [&](Stage& stage, int step) {
          stage.weights.fetch_at(task.weights, chunk_of<Width>(kLeft, kLeftGate, step), team());
          fetch(stage.gradient, planes<kChunk>(task.planes_gradient, step * kChunk), team());
        },
        [&](const Stage& stage, int step) {
          const float* mask = task.mask + first_token();
          const Chunk chunk = chunk_of<Width>(kLeft, kLeftGate, step);
          Gated gated = stage.weights.project(normed, normed, task.weights.bias, chunk);
          const auto gradient = load<kChunk, As::kTransposed>(stage.gradient, strip_in_block(), 0);
          differentiate<InputBlock, Width>(
              gated, chunk, [&](int index) { return mask[row_of(index)] * gradient[index]; },
              task.gradients, shared.staging[warp_index()]);
        });
  }
};

}  // namespace

void launch(const TriangleInput& arguments) {
  launch_tokens<InputKernel>(arguments, arguments.normed);
}

void launch(const TriangleInputBackward& arguments) {
  launch_tokens<InputBackwardKernel>(arguments, arguments.normed);
}

}  // namespace pleat::ops::cuda::kernels
