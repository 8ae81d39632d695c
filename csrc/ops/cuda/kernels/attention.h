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

/// What the backward pass needs to know of one query's softmax. The first two are not added into a
/// log-sum-exp, because the maximum of a fully masked row would swallow the other.
struct alignas(16) Softmax {
  float maximum;
  float log2_sum;       ///< Of exp(logit - maximum)
  float mean_gradient;  ///< Σ probability × its gradient, which the backward pass fills in
};

struct Attention {
  int lines;
  int heads;
  Heads query;
  Heads key;
  Heads value;
  Heads output;
  Heads bias;             ///< [line, padded query, head, padded key]; may be absent
  const float* key_mask;  ///< [line, padded key]: 1, 0, or -∞ in the padding
  float masked_logit;
  float scale;
  Softmax* softmax;  ///< [line, head, padded query]
};

struct AttentionBackward {
  Attention forward;
  Heads output_gradient;
  Heads query_gradient;
  Heads key_gradient;
  Heads value_gradient;
  /// [group, head, padded query, padded key], or null. Line l counts towards group l % bias_groups.
  float* bias_gradient;
  int bias_groups;
};

/// Into how many groups to divide the lines that share a bias of `elements` padded elements, so
/// that there are blocks enough for a large card and each has a few lines.
constexpr int shared_bias_groups(int lines, int64_t elements) {
  constexpr int64_t kBlocks = 1024;
  const int64_t tiles = elements / kAttentionTile / kAttentionTile;
  return static_cast<int>(std::clamp<int64_t>(kBlocks / tiles, 1, divide_up(lines, 4)));
}

void launch(const Attention& arguments);
void launch(const AttentionBackward& arguments);

}  // namespace pleat::ops::cuda::kernels
