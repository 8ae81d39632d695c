#include "model/bond_embedder.h"

namespace pleat {

BondEmbedderImpl::BondEmbedderImpl(int64_t pair_channels)
    : bonded_(register_module("bonded", Linear(1, pair_channels, Init::kLeCun, Bias::kWithout))) {}

Tensor BondEmbedderImpl::forward(const Tensor& pair, const TokenFeatures& tokens,
                                 const AtomFeatures& atoms) {
  const Tensor ends = atoms.token.index({tokens.bonds});
  Tensor is_bonded = pair.new_zeros({pair.size(0), pair.size(1), 1});
  is_bonded.index_put_({ends, ends.flip(1)}, 1);
  return pair.addcmul(is_bonded, bonded_->affine.weight.flatten().type_as(pair));
}

}  // namespace pleat
