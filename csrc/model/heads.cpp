#include "model/heads.h"

#include "bio/residues.h"

namespace pleat {

HeadsImpl::HeadsImpl(const HeadsConfig& config, const HeadInputs<int64_t>& channels,
                     Variant variant)
    : config_(config) {
  const int64_t hidden = config.plddt_channels;
  const int64_t tokens = bio::kTokens - (variant == Variant::kMultimer ? 1 : 0);
  distogram_ =
      register_module("distogram", Linear(channels.pair, config.distogram.count, Init::kZero));
  masked_msa_ = register_module("masked_msa", Linear(channels.msa, tokens, Init::kZero));
  if (channels.structure == 0) {
    return;
  }
  plddt_norm_ = register_module("plddt_norm", LayerNorm(channels.structure));
  plddt_first_ = register_module("plddt_first", Linear(channels.structure, hidden, Init::kRelu));
  plddt_second_ = register_module("plddt_second", Linear(hidden, hidden, Init::kRelu));
  plddt_ = register_module("plddt", Linear(hidden, config.plddt_bins, Init::kZero));
  resolved_ = register_module("resolved", Linear(channels.single, bio::kAtom37, Init::kZero));
  if (config.pae) {
    pae_ = register_module("pae", Linear(channels.pair, config.pae_bins.count, Init::kZero));
  }
}

Logits HeadsImpl::forward(const HeadInputs<Tensor>& inputs, const Context& context) {
  const torch::Device device = inputs.pair.device();
  const Tensor half_distogram = distogram_(inputs.pair, context);
  Logits logits{.distogram = {half_distogram + half_distogram.transpose(0, 1),
                              config_.distogram.class_edges(device)},
                .masked_msa = masked_msa_(inputs.msa, context)};
  if (plddt_) {
    const Tensor confidence = plddt_first_->after(plddt_norm_, inputs.structure, context).relu();
    logits.plddt = plddt_(plddt_second_(confidence, context).relu(), context);
    logits.resolved = resolved_(inputs.single, context);
  }
  if (pae_) {
    logits.pae = {pae_(inputs.pair, context), config_.pae_bins.class_edges(device)};
  }
  return logits;
}

}  // namespace pleat
