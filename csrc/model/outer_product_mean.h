#pragma once

#include "model/layers.h"

namespace pleat {

/// The MSA's update of the pair representation (Jumper et al. 2021, Algorithm 10).
class OuterProductMeanImpl : public torch::nn::Module {
 public:
  OuterProductMeanImpl(int64_t msa_channels, int64_t channels, int64_t pair_channels);

  /// msa: [sequence, residue, channel]; mask: [sequence, residue]. Returns the updated pair.
  Tensor forward(const Tensor& msa, const Tensor& mask, const Tensor& pair, const Context& context);

 private:
  LayerNorm norm_;
  Linear left_;
  Linear right_;
  Linear output_;
};
TORCH_MODULE(OuterProductMean);

}  // namespace pleat
