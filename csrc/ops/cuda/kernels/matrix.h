#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define PLEAT_DEVICE __device__ __forceinline__
#define PLEAT_ANYWHERE __host__ __device__ __forceinline__
#else
#define PLEAT_DEVICE inline
#define PLEAT_ANYWHERE
#endif

/// The CUDA kernels and their launchers. Nothing here sees LibTorch.
namespace pleat::ops::cuda::kernels {

/// The upper half of a float32.
enum class Bfloat16 : uint16_t {};

/// Kernels move 16 bytes at a time.
inline constexpr int kVectorSize = 8;

PLEAT_ANYWHERE constexpr int divide_up(int count, int size) { return (count + size - 1) / size; }
PLEAT_ANYWHERE constexpr int round_up(int count, int size) { return divide_up(count, size) * size; }

/// A matrix in global memory, with rows that are whole, aligned vectors. What lies past its last
/// row or column is read as zero and never written. One without data stands for an absent argument.
struct Matrix {
  Bfloat16* data = nullptr;
  int64_t stride = 0;
  int rows = 0;
  int columns = 0;

  PLEAT_DEVICE bool holds(int row, int column) const { return row < rows && column < columns; }
  PLEAT_DEVICE Bfloat16* at(int row, int column) const { return data + row * stride + column; }

  /// The part that starts at an element.
  PLEAT_DEVICE Matrix from(int row, int column) const {
    return {at(row, column), stride, rows - row, columns - column};
  }

  /// A part that is known to lie inside, so that its bounds cost nothing to check.
  template <int Rows, int Columns>
  PLEAT_DEVICE Matrix part(int row, int column) const {
    return {at(row, column), stride, Rows, Columns};
  }
};

/// The parameters of a LayerNorm.
struct Norm {
  const float* scale;
  const float* offset;
  float epsilon;
};

/// The cudaStream_t on which kernels are launched.
void* current_stream();

}  // namespace pleat::ops::cuda::kernels
