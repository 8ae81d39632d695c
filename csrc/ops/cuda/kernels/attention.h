#pragma once

#include <algorithm>

#include "ops/cuda/kernels/matrix.h"

namespace pleat::ops::cuda::kernels {

/// Queries and keys are taken in tiles of this size. "Padded" counts are multiples of it.
inline constexpr int kAttentionTile = 64;
inline constexpr int kWidestHead = 48;

/// A [line, position, head, channel] tensor whose channels are whole, aligned vectors.
struct Heads {
  Matrix first;  ///< [position, channel] for the first line and head
  int64_t line_stride;
  int64_t head_stride;

  PLEAT_DEVICE Matrix of(int line, int head) const {
    return {first.data + line * line_stride + head * head_stride, first.stride, first.rows,
            first.columns};
  }
};

/// What the backward pass needs to know of the softmax of a tile of queries.
struct alignas(16) SoftmaxTile {
  float log2_sum[kAttentionTile];  ///< Of exp(logit)
  /// -Σ probability × its gradient, which the backward pass fills in
  float gradient_offset[kAttentionTile];
};

/// The mask of a tile of one line's keys. A line whose keys are all masked has equal logits, so it
/// is marked as dead, and only its padding is hidden.
struct alignas(16) MaskTile {
  float addend[kAttentionTile];  ///< 0, or -∞ for a hidden key
  bool alive;
};

struct TileMask {
  int lines;
  int keys;
  const float* mask;  ///< [line, key]
  int64_t line_stride;
  int64_t key_stride;
  MaskTile* tiles;  ///< [line, tile]
};

struct Attention {
  int lines;
  int heads;
  int biases;  ///< Line l has the bias l % biases; 1 without a bias
  Heads query;
  Heads key;
  Heads value;
  Heads output;
  Heads bias;            ///< [bias, padded query, head, padded key]; may be absent
  const MaskTile* mask;  ///< [line, tile]
  float scale;
  SoftmaxTile* softmax;  ///< [line, head, tile]
};

struct AttentionBackward {
  Attention forward;
  Heads output_gradient;
  Heads query_gradient;
  Heads key_gradient;
  Heads value_gradient;
  /// [group, head, padded query, padded key], or null. Line l counts towards group l % bias_groups.
  float* bias_gradient;
  int bias_groups;  ///< A multiple of forward.biases
};

/// Into how many groups to divide the lines that share each bias, so that there are blocks enough
/// for a large card and each has a few lines. All biases have `elements` padded elements together.
constexpr int groups_per_bias(int sharers, int64_t elements) {
  constexpr int64_t kBlocks = 1024;
  const int64_t tiles = elements / kAttentionTile / kAttentionTile;
  return static_cast<int>(std::clamp<int64_t>(kBlocks / tiles, 1, divide_up(sharers, 4)));
}

void launch(const TileMask& arguments);
void launch(const Attention& arguments);
void launch(const AttentionBackward& arguments);

}  // namespace pleat::ops::cuda::kernels
