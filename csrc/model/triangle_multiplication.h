#pragma once

#include "base/config.h"
#include "model/layers.h"
#include "ops/triangle_multiplication.h"

namespace pleat {

struct TriangleMultiplicationConfig {
  int64_t channels = 128;
  double dropout = 0.25;

  void describe(Settings& settings) {
    settings.add("channels", channels);
    settings.add("dropout", dropout, kBelowOne);
  }
};

/// The triangular multiplicative update by outgoing or incoming edges (Jumper et al. 2021,
/// Algorithms 11 and 12). Dropout is shared across rows.
class TriangleMultiplicationImpl : public torch::nn::Module {
 public:
  TriangleMultiplicationImpl(const TriangleMultiplicationConfig& config, int64_t pair_channels,
                             ops::Edges edges);

  /// pair: [residue, residue, channel]; mask: [residue, residue]. Returns the updated pair.
  Tensor forward(const Tensor& pair, const Tensor& mask, const Context& context);

 private:
  double dropout_;
  ops::Edges edges_;
  LayerNorm norm_;
  Linear left_;
  Linear left_gate_;
  Linear right_;
  Linear right_gate_;
  LayerNorm product_norm_;
  Linear output_;
  Linear output_gate_;
};
TORCH_MODULE(TriangleMultiplication);

}  // namespace pleat
