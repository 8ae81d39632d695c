#pragma once

// All that kernels know of the machine. ptx.cuh defines it for a GPU, and the tests' emulator for
// the host. Names in capitals and register layouts are those of the PTX manual, "Warp Level Matrix
// Multiply-Accumulate Instructions": a lane's group is lane / 4, and its place is lane % 4.

#include <cstddef>
#include <cstdint>

#include "ops/cuda/kernels/matrix.h"

namespace pleat::ops::cuda::kernels {

inline constexpr int kWarpSize = 32;

/// Two bfloat16 values, the first in the low half.
using Pair = uint32_t;

/// 16 bytes in four registers.
struct alignas(16) Pairs {
  Pair pairs[4];
};

/// Grids and blocks have one dimension.
PLEAT_DEVICE int thread_index();
PLEAT_DEVICE int block_index();

PLEAT_DEVICE void sync_block();
PLEAT_DEVICE void sync_warp();

/// The `value` of the lane whose index is this one's xor `distance`. The whole warp must call it.
PLEAT_DEVICE float shuffle_xor(float value, int distance);

/// Starts to copy 16 bytes from global to shared memory, or unless `present` to write zeros and
/// read nothing.
PLEAT_DEVICE void copy_async(void* shared, const void* global, bool present);
/// Waits for this thread's copies. Other threads see them after a barrier.
PLEAT_DEVICE void wait_for_copies();

/// Loads four 8 × 8 matrices from shared memory. Lane 8 m + r names row r of matrix m, and each
/// lane receives of each matrix the columns 2 place and 2 place + 1 of the row `group`.
PLEAT_DEVICE Pairs load_matrices(const Bfloat16* row);
/// The same for the transposes of the four matrices.
PLEAT_DEVICE Pairs load_matrices_transposed(const Bfloat16* row);

/// C (16 × 8, 4 floats a lane) += A (16 × 16, 4 pairs a lane) × B (16 × 8, 2 pairs a lane).
PLEAT_DEVICE void multiply_accumulate(float* c, const Pair* a, const Pair* b);

/// Rounds to the nearest even.
PLEAT_DEVICE Pair pack(float first, float second);
PLEAT_DEVICE float as_float(uint32_t bits);

PLEAT_DEVICE float fast_exp2(float value);
PLEAT_DEVICE float fast_reciprocal(float value);
PLEAT_DEVICE float fast_reciprocal_root(float value);

/// One access of the size of T, to which `address` must be aligned.
template <typename T>
PLEAT_DEVICE T read(const void* address);
template <typename T>
PLEAT_DEVICE void write(void* address, T value);

/// Calls `body` with 0 to Count - 1, unrolled so that the arrays it indexes stay in registers.
template <int Count, typename Body>
PLEAT_DEVICE void repeat(Body body) {
#ifdef __CUDACC__
#pragma unroll
#endif
  for (int index = 0; index < Count; ++index) {
    body(index);
  }
}

/// Runs a kernel on the current stream. A kernel is a struct of its arguments with
/// - `Shared`, its shared memory, and `operator()(Shared&)`, the code of one thread;
/// - `kThreads`, the size of its blocks, and `kResidentBlocks`, the blocks that one
/// multiprocessor's
///   registers should hold.
template <typename Kernel>
void launch_kernel(const Kernel& kernel, int64_t blocks);

/// The most shared memory that every card from sm_80 on grants a block.
inline constexpr size_t kSharedMemoryLimit = size_t{99} * 1024;

}  // namespace pleat::ops::cuda::kernels

#include PLEAT_CUDA_MACHINE  // The build names the header that defines the above.
