#pragma once

#include "model/layers.h"

namespace pleat {

/// Offsets between the copies of an entity are clipped to this.
inline constexpr int64_t kMostCopies = 2;

/// [token, token]: whether two have the same `index` [token].
Tensor same(const Tensor& index);

/// [token, token]: the difference in `index` [token], clipped to `most` either way, as bins from 0
/// to 2 * most. Pairs that are not `comparable`, if that is given, get the bin after these.
Tensor offset_bins(const Tensor& index, int64_t most, const Tensor& comparable = {});

/// Where each token is in a complex. All are [token], int64.
struct TokenPlaces {
  Tensor chain;
  Tensor entity;   ///< The same for chains of one sequence
  Tensor copy;     ///< Of its entity
  Tensor residue;  ///< In its chain; the same for the atoms of a ligand
  Tensor token;
};

/// Abramson et al. 2024, Algorithm 3. As in AlphaFold 3's code, the offset between copies is given
/// within an entity. The weights are those of a linear layer on the one-hot features.
class RelativePositionEncodingImpl : public torch::nn::Module {
 public:
  explicit RelativePositionEncodingImpl(int64_t channels);

  /// [token, token, channel]
  Tensor forward(const TokenPlaces& places, const Context& context) const;

 private:
  Linear features_;
};
TORCH_MODULE(RelativePositionEncoding);

}  // namespace pleat
