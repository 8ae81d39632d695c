#include "model/triangle_multiplication.h"

#include "ops/dropout.h"

namespace pleat {

TriangleMultiplicationImpl::TriangleMultiplicationImpl(const TriangleMultiplicationConfig& config,
                                                       int64_t pair_channels, ops::Edges edges)
    : dropout_(config.dropout),
      edges_(edges),
      norm_(register_module("norm", LayerNorm(pair_channels))),
      left_(register_module("left", Linear(pair_channels, config.channels))),
      left_gate_(register_module("left_gate", Linear(pair_channels, config.channels, Init::kGate))),
      right_(register_module("right", Linear(pair_channels, config.channels))),
      right_gate_(
          register_module("right_gate", Linear(pair_channels, config.channels, Init::kGate))),
      product_norm_(register_module("product_norm", LayerNorm(config.channels))),
      output_(register_module("output", Linear(config.channels, pair_channels, Init::kZero))),
      output_gate_(
          register_module("output_gate", Linear(pair_channels, pair_channels, Init::kGate))) {}

Tensor TriangleMultiplicationImpl::forward(const Tensor& pair, const Tensor& mask,
                                           const Context& context) {
  const char* site = edges_ == ops::Edges::kOutgoing ? "outgoing edges" : "incoming edges";
  const ops::TriangleMultiplication update{
      .input = pair,
      .mask = mask,
      .edges = edges_,
      .norm = norm_->affine,
      .left = left_->affine,
      .left_gate = left_gate_->affine,
      .right = right_->affine,
      .right_gate = right_gate_->affine,
      .product_norm = product_norm_->affine,
      .output = output_->affine,
      .output_gate = output_gate_->affine,
      .dropout = ops::dropout_factors(site, dropout_, pair.sizes().slice(1), pair, context)};
  return ops::run(update, context.kernels);
}

}  // namespace pleat
