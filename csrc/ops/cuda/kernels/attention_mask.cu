#include "ops/cuda/kernels/arithmetic.h"
#include "ops/cuda/kernels/attention.h"

namespace pleat::ops::cuda::kernels {
namespace {

/// A block takes one line.
struct MaskKernel {
  static constexpr int kThreads = kAttentionTile;
  static constexpr int kResidentBlocks = 16;
  struct Shared {};

  TileMask task;

  PLEAT_DEVICE bool is_kept(int key) const {
    return task.mask[block_index() * task.line_stride + key * task.key_stride] != 0;
  }

  PLEAT_DEVICE void operator()(Shared& /*shared*/) const {
    float kept = 0;
    for (int key = lane_index(); key < task.keys; key += kWarpSize) {
      kept += is_kept(key) ? 1 : 0;
    }
    const bool alive = sum_lanes(kept, 1, kWarpSize) > 0;

    const int tiles = divide_up(task.keys, kAttentionTile);
    for (int tile = 0; tile < tiles; ++tile) {
      MaskTile& target = task.tiles[int64_t{block_index()} * tiles + tile];
      const int key = tile * kAttentionTile + thread_index();
      target.addend[thread_index()] = key < task.keys && (!alive || is_kept(key)) ? 0 : -INFINITY;
      if (thread_index() == 0) {
        target.alive = alive;
      }
    }
  }
};

}  // namespace

void launch(const TileMask& arguments) { launch_kernel(MaskKernel{arguments}, arguments.lines); }

}  // namespace pleat::ops::cuda::kernels
