#include "model/outer_product_mean.h"

#include "ops/outer_product_mean.h"

namespace pleat {

OuterProductMeanImpl::OuterProductMeanImpl(int64_t msa_channels, int64_t channels,
                                           int64_t pair_channels)
    : norm_(register_module("norm", LayerNorm(msa_channels))),
      left_(register_module("left", Linear(msa_channels, channels))),
      right_(register_module("right", Linear(msa_channels, channels))),
      output_(register_module("output", Linear(channels * channels, pair_channels, Init::kZero))) {}

Tensor OuterProductMeanImpl::forward(const Tensor& msa, const Tensor& mask, const Tensor& pair,
                                     const Context& context) {
  const ops::OuterProductMean update{.input = msa,
                                     .mask = mask,
                                     .pair = pair,
                                     .norm = norm_->affine,
                                     .left = left_->affine,
                                     .right = right_->affine,
                                     .output = output_->affine};
  return ops::run(update, context.kernels);
}

}  // namespace pleat
