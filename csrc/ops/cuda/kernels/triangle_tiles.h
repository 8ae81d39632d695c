#pragma once

// What the stages of triangle multiplication share.
// A warp keeps all channels of 16 tokens in registers, where it normalises them. The block then
// streams the weights through shared memory, 32 output channels of a projection and of its gate at
// a time. Planes are transposed on their way through shared memory.

#include "ops/cuda/kernels/tiles.h"
#include "ops/cuda/kernels/triangle.h"

namespace pleat::ops::cuda::kernels {

inline constexpr int kChunk = 32;

static_assert(kTriangleResidues % kStripRows == 0, "a strip lies within one row of the pair grid");
static_assert(kTriangleSummedTokens == kStripRows);

using Staging = Tile<kStripRows, kChunk>;

/// Where a block of `Warps` warps and this warp lie among the tokens.
template <int Warps>
struct TokenBlock {
  static constexpr int kThreads = Warps * kWarpSize;
  static constexpr int kTokens = Warps * kStripRows;
  static_assert(kTriangleResidues * kTriangleResidues % kTokens == 0, "every block is full");

  PLEAT_DEVICE static Team<kThreads> team() { return Team<kThreads>::own(); }
  PLEAT_DEVICE static int strip_in_block() { return warp_index() * kStripRows; }
  PLEAT_DEVICE static int first_token() { return block_index() * kTokens + strip_in_block(); }

  /// This warp's part of a [token, channel] matrix.
  template <int Columns>
  PLEAT_DEVICE static Matrix strip(const Matrix& matrix, int channel) {
    return matrix.part<kStripRows, Columns>(first_token(), channel);
  }

  /// This block's part of a [channel, token] matrix.
  template <int Channels>
  PLEAT_DEVICE static Matrix planes(const Matrix& matrix, int channel) {
    return matrix.part<Channels, kTokens>(channel, block_index() * kTokens);
  }

  /// This warp's row of partial sums.
  template <int Width>
  PLEAT_DEVICE static float* sums(const TriangleGradients& gradients) {
    return gradients.sums + int64_t{first_token() / kStripRows} * (kProjections + 2) * Width;
  }
};

/// Launches the instance of `Kernel` for a [token, channel] matrix.
template <template <int> typename Kernel, typename Task>
void launch_tokens(const Task& task, const Matrix& shape) {
  const int blocks = shape.rows / Kernel<32>::kTokens;
  if (shape.columns == 32) {
    launch_kernel(Kernel<32>{{}, task}, blocks);
  } else if (shape.columns == 64) {
    launch_kernel(Kernel<64>{{}, task}, blocks);
  } else {
    launch_kernel(Kernel<128>{{}, task}, blocks);
  }
}

/// A strip with the mean and 1 / deviation of its rows.
template <int Width>
struct Standardized {
  Operand<Width> raw;
  float mean[2] = {};
  float factor[2] = {};

  PLEAT_DEVICE Standardized(const Operand<Width>& input, float epsilon) : raw(input) {
    for_values<Width>([&](int index) { mean[half_of(index)] += raw[index]; });
    repeat<2>([&](int half) { mean[half] = sum_row(mean[half]) / Width; });
    float squares[2] = {};
    for_values<Width>(
        [&](int index) { squares[half_of(index)] += centered(index) * centered(index); });
    repeat<2>([&](int half) {
      factor[half] = fast_reciprocal_root(sum_row(squares[half]) / Width + epsilon);
    });
  }

  PLEAT_DEVICE float centered(int index) const { return raw[index] - mean[half_of(index)]; }
  PLEAT_DEVICE float operator[](int index) const {
    const int half = half_of(index);
    return raw[index] * factor[half] - mean[half] * factor[half];
  }
};

template <int Width>
PLEAT_DEVICE Operand<Width> normalize(const Operand<Width>& input, const Norm& norm) {
  const Standardized<Width> standard(input, norm.epsilon);
  return make_operand<Width>([&](int index) {
    return standard[index] * norm.scale[column_of(index)] + norm.offset[column_of(index)];
  });
}

/// The rows of the stacked weights at which a chunk of a projection and of its gate start.
struct Chunk {
  int value;
  int gate;
};

/// The chunks of the left projection run on into those of the right.
template <int Width>
PLEAT_DEVICE Chunk chunk_of(TriangleProjection value, TriangleProjection gate, int step) {
  return {value * Width + step * kChunk, gate * Width + step * kChunk};
}

/// A chunk of a projection, and of its gate after the sigmoid.
struct Gated {
  Strip<kChunk> value;
  Strip<kChunk> gate;
};

template <int Width>
struct WeightTiles {
  Tile<kChunk, Width> value;
  Tile<kChunk, Width> gate;

  template <int Size>
  PLEAT_DEVICE void fetch_at(const TriangleWeights& source, Chunk chunk, Team<Size> team) {
    fetch(value, source.weights.part<kChunk, Width>(chunk.value, 0), team);
    fetch(gate, source.weights.part<kChunk, Width>(chunk.gate, 0), team);
  }

  PLEAT_DEVICE Gated project(const Operand<Width>& value_input, const Operand<Width>& gate_input,
                             const float* bias, Chunk chunk) const {
    Gated gated;
    for_values<kChunk>([&](int index) {
      gated.value[index] = bias[chunk.value + column_of(index)];
      gated.gate[index] = bias[chunk.gate + column_of(index)];
    });
    multiply<As::kTransposed>(gated.value, value_input, value);
    multiply<As::kTransposed>(gated.gate, gate_input, gate);
    for_values<kChunk>([&](int index) { gated.gate[index] = sigmoid(gated.gate[index]); });
    return gated;
  }
};

/// Given the gradient of gate × value, stores those of both projections and their column sums.
/// Returns the value's.
template <typename Block, int Width, typename Gradient>
PLEAT_DEVICE Operand<kChunk> differentiate(Gated& gated, Chunk chunk, Gradient gradient,
                                           const TriangleGradients& target, Staging& staging) {
  for_values<kChunk>([&](int index) {
    const float value_gradient = gradient(index) * gated.gate[index];
    gated.gate[index] = value_gradient * gated.value[index] * (1 - gated.gate[index]);
    gated.value[index] = value_gradient;
  });
  const auto save = [&](const Strip<kChunk>& strip, int channel) {
    store_column_sums<kChunk>(Block::template sums<Width>(target) + channel,
                              [&](int index) { return strip[index]; });
    store(narrow(strip), Block::template strip<kChunk>(target.projections, channel), staging);
  };
  save(gated.gate, chunk.gate);
  save(gated.value, chunk.value);
  return narrow(gated.value);
}

}  // namespace pleat::ops::cuda::kernels
