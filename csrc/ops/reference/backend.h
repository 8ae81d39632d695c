#pragma once

#include <algorithm>
#include <array>

#include "ops/operations.h"

/// Plain ATen code for any device and type: the specification of each operation. One that is made
/// of other operations runs those on `parts`.
namespace pleat::ops::reference {

Tensor run(const AtomPair& op, Kernels parts);
/// Makes at most `most_logits` at once: those of a deep MSA would not fit a GPU whole.
Tensor run_in_parts(const Attention& op, int64_t most_logits);
inline Tensor run(const Attention& op) { return run_in_parts(op, int64_t{1} << 28); }
Tensor run(const AxialAttention& op, Kernels parts);
inline Tensor run(const BatchedProduct& op) { return op.left.bmm(op.right); }
Tensor run(const Clash& op);
Tensor run(const DropoutFactors& op);
Tensor run(const FrameAlignedError& op);
Tensor run(const Gating& op);
Tensor run(const Linear& op);
/// Makes at most `most_products` at once, or one residue's: whole, they are 8 times the pair.
Tensor run_in_parts(const OuterProductMean& op, Kernels parts, int64_t most_products);
inline constexpr int64_t kMostProducts = int64_t{1} << 28;
inline Tensor run(const OuterProductMean& op, Kernels parts) {
  return run_in_parts(op, parts, kMostProducts);
}
/// Holds at most `most_pairs` at once, or one sample's, even for the backward pass.
Tensor run_in_parts(const SmoothLddt& op, int64_t most_pairs);
inline Tensor run(const SmoothLddt& op) { return run_in_parts(op, int64_t{1} << 25); }
Tensor run(const Transition& op, Kernels parts);
Tensor run(const TriangleMultiplication& op, Kernels parts);
Tensor run(const WindowAttention& op, Kernels parts);
/// The queries, keys and values, each as [sample, window, atom, head, channel].
std::array<Tensor, 3> cut_windows(const WindowAttention& op);

/// How many items of `each` elements make a part of at most `most`; one at the least.
inline int64_t part_size(int64_t most, int64_t each) {
  return std::max<int64_t>(1, most / std::max<int64_t>(1, each));
}

/// The results of `function` for parts of `size` along `axis`, joined along their first axis.
Tensor map_parts(const Tensor& whole, int64_t size, int64_t axis, const auto& function) {
  if (whole.size(axis) <= size) {
    return function(whole);
  }
  std::vector<Tensor> parts = whole.split(size, axis);
  std::ranges::transform(parts, parts.begin(), function);
  return torch::cat(parts);
}

inline Tensor normalize(const Tensor& input, const Affine& norm, Kernels kernels) {
  return ops::run(Linear{.input = input, .norm = norm}, kernels);
}

inline Tensor project(const Tensor& input, const Affine& projection, Kernels kernels) {
  return ops::run(Linear{.input = input, .projection = projection}, kernels);
}

inline Tensor drop(const Tensor& update, const Tensor& factors) {
  return factors.defined() ? update * factors : update;
}

}  // namespace pleat::ops::reference
