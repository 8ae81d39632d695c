#pragma once

#include "model/attention.h"

namespace pleat {

enum class Node { kStarting, kEnding };

/// Triangular self-attention around the starting or ending node (Jumper et al. 2021, Algorithms 13
/// and 14). Dropout is shared across rows, or across columns for the ending node.
class TriangleAttentionImpl : public GatedAttentionImpl {
 public:
  TriangleAttentionImpl(const AttentionConfig& config, int64_t channels, Node node);

  /// pair: [residue, residue, channel]; mask: [residue, residue]. Returns the updated pair.
  Tensor forward(const Tensor& pair, const Tensor& mask, const Context& context);

 private:
  Node node_;
  Linear pair_bias_;
};
TORCH_MODULE(TriangleAttention);

}  // namespace pleat
