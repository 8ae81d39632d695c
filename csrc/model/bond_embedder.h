#pragma once

#include "data/batch.h"
#include "model/layers.h"

namespace pleat {

/// Tells the pair representation which tokens are bonded (Abramson et al. 2024, Algorithm 1, line
/// 5).
class BondEmbedderImpl : public torch::nn::Module {
 public:
  explicit BondEmbedderImpl(int64_t pair_channels);

  /// pair: [token, token, channel]. Returns the updated pair.
  Tensor forward(const Tensor& pair, const TokenFeatures& tokens, const AtomFeatures& atoms);

 private:
  Linear bonded_;
};
TORCH_MODULE(BondEmbedder);

}  // namespace pleat
