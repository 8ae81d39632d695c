#pragma once

#include "runtime/context.h"

namespace pleat::ops {

/// The logit of a masked key. A query with no key left attends to all of them equally.
inline constexpr double kMaskedLogit = -1e9;

/// softmax(query · key / √channel + bias) · value, as [batch, query, head, channel].
/// The inputs may have any strides.
struct Attention {
  Tensor query;     ///< [batch, query, head, channel]
  Tensor key;       ///< [batch, key, head, channel]
  Tensor value;     ///< [batch, key, head, channel]
  Tensor bias;      ///< [batch or 1, head, query, key], or undefined
  Tensor key_mask;  ///< [batch, key]
};

Tensor run(const Attention& op, Kernels kernels);

}  // namespace pleat::ops
