#pragma once

#include "data/batch.h"
#include "model/layers.h"
#include "model/variant.h"

namespace pleat {

/// Where each token is in a complex. All are [token], int64.
struct TokenPlaces {
  Tensor chain;
  Tensor entity;   ///< The same for chains of one sequence
  Tensor copy;     ///< Of its entity
  Tensor residue;  ///< In its chain; the same for the atoms of a ligand
  Tensor token;
};

/// One-hot features of each pair of tokens. Few kinds of pair can occur, so a layer reads each kind
/// once, and the pairs look its results up.
struct RelativePositions {
  Tensor features;  ///< [kind, feature]
  Tensor kind;      ///< [token, token], int64

  /// [token, token, channel]
  Tensor through(const Linear& layer, const Context& context) const;
};

/// The offset along the chain, up to `limit` either way (Jumper et al. 2021, Algorithm 4). The
/// multimer has one more class for pairs from different chains, a flag for the same entity, and the
/// offset between copies, encoded likewise.
RelativePositions relative_positions(const Residues& residues, int64_t limit, Variant variant);
int64_t count_relative_features(int64_t limit, Variant variant);

/// The multimer's features, and the offset between the tokens of one residue (Abramson et al. 2024,
/// Algorithm 3). As in AlphaFold 3's code, the offset between copies is given within an entity.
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
