#pragma once

// The primitives on a GPU. This is the only kernel code that the host tests do not run.

#include <limits>
#include <stdexcept>
#include <string>

#include <cuda_bf16.h>
#include <cuda_runtime.h>

namespace pleat::ops::cuda::kernels {

PLEAT_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
PLEAT_DEVICE int block_index() { return static_cast<int>(blockIdx.x); }

PLEAT_DEVICE void sync_block() { __syncthreads(); }
PLEAT_DEVICE void sync_warp() { __syncwarp(); }

PLEAT_DEVICE float shuffle_xor(float value, int distance) {
  return __shfl_xor_sync(0xffffffff, value, distance);
}

PLEAT_DEVICE uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

PLEAT_DEVICE void copy_async(void* shared, const void* global, bool present) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(shared_address(shared)), "l"(__cvta_generic_to_global(global)),
                 "r"(present ? 16 : 0)
               : "memory");
}

PLEAT_DEVICE void wait_for_copies() { asm volatile("cp.async.wait_all;" : : : "memory"); }

PLEAT_DEVICE Pairs load_matrices(const Bfloat16* row) {
  Pairs to;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to.pairs[0]), "=r"(to.pairs[1]), "=r"(to.pairs[2]), "=r"(to.pairs[3])
               : "r"(shared_address(row))
               : "memory");
  return to;
}

PLEAT_DEVICE Pairs load_matrices_transposed(const Bfloat16* row) {
  Pairs to;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to.pairs[0]), "=r"(to.pairs[1]), "=r"(to.pairs[2]), "=r"(to.pairs[3])
               : "r"(shared_address(row))
               : "memory");
  return to;
}

PLEAT_DEVICE void multiply_accumulate(float* c, const Pair* a, const Pair* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

PLEAT_DEVICE Pair pack(float first, float second) {
  const __nv_bfloat162 both = __floats2bfloat162_rn(first, second);
  Pair pair;
  memcpy(&pair, &both, sizeof pair);
  return pair;
}

PLEAT_DEVICE float as_float(uint32_t bits) { return __uint_as_float(bits); }

PLEAT_DEVICE float fast_exp2(float value) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

PLEAT_DEVICE float fast_reciprocal(float value) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

PLEAT_DEVICE float fast_reciprocal_root(float value) { return rsqrtf(value); }

template <typename T>
PLEAT_DEVICE T read(const void* address) {
  return *static_cast<const T*>(address);
}

template <typename T>
PLEAT_DEVICE void write(void* address, T value) {
  *static_cast<T*>(address) = value;
}

template <typename Kernel>
__global__ void __launch_bounds__(Kernel::kThreads, Kernel::kResidentBlocks)
    entry(const __grid_constant__ Kernel kernel) {
  extern __shared__ Pairs shared_memory[];
  kernel(*reinterpret_cast<typename Kernel::Shared*>(shared_memory));
}

inline void check_launch(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("cannot launch a fused kernel: ") +
                             cudaGetErrorString(status));
  }
}

template <typename Kernel>
void launch_kernel(const Kernel& kernel, int64_t blocks) {
  constexpr int kBytes = sizeof(typename Kernel::Shared);
  static_assert(kBytes <= kSharedMemoryLimit);
  if (blocks > std::numeric_limits<int>::max()) {
    check_launch(cudaErrorInvalidConfiguration);
  }
  // The permission to pass 48 KB is given device by device, so it is asked for at each launch.
  check_launch(
      cudaFuncSetAttribute(entry<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes));
  const auto stream = static_cast<cudaStream_t>(current_stream());
  entry<<<static_cast<unsigned>(blocks), Kernel::kThreads, kBytes, stream>>>(kernel);
  check_launch(cudaGetLastError());
}

}  // namespace pleat::ops::cuda::kernels
