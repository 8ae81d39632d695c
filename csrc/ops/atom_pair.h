#pragma once

#include <array>

#include "ops/linear.h"

namespace pleat::ops {

/// The offset between two reference positions, 1 / (1 + its square), and 1.
inline constexpr int64_t kAtomPairFeatures = 5;

/// The pair representation of atoms within windows, [window, query, key, channel] (Abramson et al.
/// 2024, Algorithm 5, lines 2 to 6, 10, 13 and 14). It sums the embedded geometry of atoms that
/// share a reference space, a term for each of the two atoms, and one for their tokens; a residual
/// MLP follows. Positions get no gradient.
struct AtomPair {
  /// The queries or the keys.
  struct Side {
    Tensor position;  ///< [window, atom, 3], Å
    Tensor space;     ///< [window, atom], int64
    Tensor token;     ///< [window, atom], int64
    Tensor term;      ///< [window, atom, channel]
  };

  Side query;
  Side key;
  Tensor geometry;  ///< Weights, [channel, 5]
  /// Gives the tokens' terms from an input of [token, token, any width]; or has no input.
  Linear token_pair;
  std::array<Tensor, 3> mlp;  ///< Weights, [channel, channel], each after a ReLU
};

Tensor run(const AtomPair& op, Kernels kernels);

/// [window, query, key]: the place of each pair's tokens in the flattened `op.token_pair.input`.
inline Tensor token_pair_places(const AtomPair& op) {
  return op.query.token.unsqueeze(2) * op.token_pair.input.size(1) + op.key.token.unsqueeze(1);
}

}  // namespace pleat::ops
