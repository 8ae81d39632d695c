#pragma once

#include "data/atom_features.h"
#include "model/adaptive_norm.h"
#include "model/atom_windows.h"

namespace pleat {

/// The pair representation of atoms within windows (Abramson et al. 2024, Algorithm 5). The
/// backward pass can recompute it by itself.
class AtomPairEmbedderImpl : public torch::nn::Module {
 public:
  /// `trunk_channels` is 0 for an embedder that reads no trunk.
  AtomPairEmbedderImpl(int64_t single_channels, int64_t pair_channels, int64_t trunk_channels);

  /// [window, query, key, channel], from `single`: [atom, channel] and, if the embedder reads one,
  /// `trunk_pair`: [token, token, channel].
  Tensor forward(const AtomFeatures& atoms, const AtomWindows& windows, const Tensor& single,
                 const Tensor& trunk_pair, const Context& context);

 private:
  Linear geometry_;
  Linear rows_;
  Linear columns_;
  std::vector<Linear> hidden_;
  Linear output_;
  NormalizedProjection trunk_{nullptr};
};
TORCH_MODULE(AtomPairEmbedder);

}  // namespace pleat
