#include "model/atom_pair.h"

#include "ops/atom_pair.h"
#include "runtime/recompute.h"

namespace pleat {

AtomPairEmbedderImpl::AtomPairEmbedderImpl(int64_t single_channels, int64_t pair_channels,
                                           int64_t trunk_channels)
    : geometry_(ops::kAtomPairFeatures, pair_channels, Init::kLeCun, Bias::kWithout),
      rows_(single_channels, pair_channels, Init::kLeCun, Bias::kWithout),
      columns_(single_channels, pair_channels, Init::kLeCun, Bias::kWithout),
      hidden_(register_list<Linear>(*this, "hidden", 2, pair_channels, pair_channels, Init::kRelu,
                                    Bias::kWithout)),
      output_(pair_channels, pair_channels, Init::kZero, Bias::kWithout) {
  register_module("geometry", geometry_);
  register_module("rows", rows_);
  register_module("columns", columns_);
  register_module("output", output_);
  if (trunk_channels > 0) {
    trunk_ =
        register_module("trunk", NormalizedProjection(trunk_channels, pair_channels, Init::kZero));
  }
}

Tensor AtomPairEmbedderImpl::forward(const AtomFeatures& atoms, const AtomWindows& windows,
                                     const Tensor& single, const Tensor& trunk_pair,
                                     const Context& context) {
  const auto embed = [this, atoms, windows, context](const Tensors& in) {
    const Tensor rectified = in[0].relu();
    const ops::AtomPair op{
        .query = {windows.queries(atoms.position), windows.queries(atoms.space),
                  windows.queries(atoms.token), windows.queries(rows_(rectified, context))},
        .key = {windows.keys(atoms.position), windows.keys(atoms.space), windows.keys(atoms.token),
                windows.keys(columns_(rectified, context))},
        .geometry = geometry_->affine.weight,
        .token_pair = trunk_ ? trunk_->of(in[1]) : ops::Linear{},
        .mlp = {hidden_[0]->affine.weight, hidden_[1]->affine.weight, output_->affine.weight}};
    return Tensors{ops::run(op, context.kernels)};
  };
  return recomputable(context, trunk_ ? Tensors{single, trunk_pair} : Tensors{single}, embed)[0];
}

}  // namespace pleat
