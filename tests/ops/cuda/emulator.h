#pragma once

// The kernels' primitives on the host; primitives.h includes this in place of ptx.cuh. Each thread
// is a fiber. The emulator is less forgiving than a card:
// - shared memory has its exact size and starts as NaN;
// - an asynchronous copy spoils its target at once, and delivers only when it is waited for;
// - a warp runs alone from one barrier to the next, and the orders of warps and lanes change;
// - a misaligned access, a barrier that not all reach, or too large a launch throws KernelFault.

#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <typeinfo>

namespace pleat::testing {

class KernelFault : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

struct Launch {
  int64_t blocks;
  int threads;
  size_t shared_bytes;
  std::function<void(void* shared)> thread;
};

void emulate(const Launch& launch);

/// Notes that a kernel was compiled, and returns the flag that says whether it was launched.
bool& register_kernel(const std::type_info& kernel);

template <typename Kernel>
inline bool& was_launched = register_kernel(typeid(Kernel));

/// What the primitives below ask of the running thread.
namespace emulated {

struct Position {
  int thread;
  int block;
};

extern constinit thread_local Position position;

void require_aligned(const void* address, size_t alignment);
void sync_block();
void sync_warp();
float shuffle_xor(float value, int distance);
void copy_async(void* shared, const void* global, bool present);
void wait_for_copies();
ops::cuda::kernels::Pairs load_matrices(const void* row, bool transposed);
void multiply_accumulate(float* c, const uint32_t* a, const uint32_t* b);
uint32_t round_to_bfloat16(float value);

}  // namespace emulated
}  // namespace pleat::testing

namespace pleat::ops::cuda::kernels {

namespace emulated = testing::emulated;

inline int thread_index() { return emulated::position.thread; }
inline int block_index() { return emulated::position.block; }
inline void sync_block() { emulated::sync_block(); }
inline void sync_warp() { emulated::sync_warp(); }
inline float shuffle_xor(float value, int distance) {
  return emulated::shuffle_xor(value, distance);
}

inline void copy_async(void* shared, const void* global, bool present) {
  emulated::copy_async(shared, global, present);
}

inline void wait_for_copies() { emulated::wait_for_copies(); }
inline Pairs load_matrices(const Bfloat16* row) { return emulated::load_matrices(row, false); }
inline Pairs load_matrices_transposed(const Bfloat16* row) {
  return emulated::load_matrices(row, true);
}

inline void multiply_accumulate(float* c, const Pair* a, const Pair* b) {
  emulated::multiply_accumulate(c, a, b);
}

inline Pair pack(float first, float second) {
  return emulated::round_to_bfloat16(first) | emulated::round_to_bfloat16(second) << 16;
}

inline float as_float(uint32_t bits) { return std::bit_cast<float>(bits); }
inline float fast_exp2(float value) { return std::exp2(value); }
inline float fast_reciprocal(float value) { return 1 / value; }
inline float fast_reciprocal_root(float value) { return 1 / std::sqrt(value); }

template <typename T>
inline T read(const void* address) {
  emulated::require_aligned(address, sizeof(T));
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <typename T>
inline void write(void* address, T value) {
  emulated::require_aligned(address, sizeof(T));
  std::memcpy(address, &value, sizeof value);
}

template <typename Kernel>
void launch_kernel(const Kernel& kernel, int64_t blocks) {
  using Shared = typename Kernel::Shared;
  static_assert(Kernel::kResidentBlocks * Kernel::kThreads <= 1536, "more than sm_86 can hold");
  testing::was_launched<Kernel> = true;
  testing::emulate({blocks, Kernel::kThreads, sizeof(Shared),
                    [&](void* shared) { kernel(*static_cast<Shared*>(shared)); }});
}

}  // namespace pleat::ops::cuda::kernels
