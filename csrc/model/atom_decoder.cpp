#include "model/atom_decoder.h"

namespace pleat {

AtomDecoderImpl::AtomDecoderImpl(const AtomTransformerConfig& config, int64_t token_channels)
    : tokens_(register_module("tokens",
                              NormalizedProjection(token_channels, config.channels, Init::kLeCun))),
      transformer_(register_module("transformer", AtomTransformer(config))),
      output_(register_module("output", NormalizedProjection(config.channels, 3, Init::kZero))) {}

AtomConditioning AtomDecoderImpl::condition(const AtomConditioning& encoder,
                                            const Context& context) {
  return transformer_->condition(encoder.windows, encoder.single, encoder.pair, context);
}

Tensor AtomDecoderImpl::forward(const AtomFeatures& atoms, const Tensor& tokens, const Tensor& skip,
                                const AtomConditioning& conditioning, const Context& context) {
  const Tensor state = skip + tokens_(tokens, context).index_select(1, atoms.token);
  return output_(transformer_(state, conditioning, context).type_as(atoms.position), context);
}

}  // namespace pleat
