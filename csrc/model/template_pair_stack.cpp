#include "model/template_pair_stack.h"

#include <ranges>

#include "runtime/recompute.h"

namespace pleat {

TemplatePairBlockImpl::TemplatePairBlockImpl(const TemplatePairStackConfig& config, Variant variant)
    : variant_(variant),
      starting_attention_(config.triangle_attention, config.channels, Node::kStarting),
      ending_attention_(config.triangle_attention, config.channels, Node::kEnding),
      outgoing_multiplication_(config.triangle_multiplication, config.channels,
                               ops::Edges::kOutgoing),
      incoming_multiplication_(config.triangle_multiplication, config.channels,
                               ops::Edges::kIncoming),
      transition_(config.channels, config.transition_factor) {
  register_module("starting_attention", starting_attention_);
  register_module("ending_attention", ending_attention_);
  register_module("outgoing_multiplication", outgoing_multiplication_);
  register_module("incoming_multiplication", incoming_multiplication_);
  register_module("pair_transition", transition_);
}

Tensor TemplatePairBlockImpl::forward(Tensor pair, const Tensor& mask, const Context& context) {
  const auto attend = [&] {
    pair = starting_attention_(pair, mask, context);
    pair = ending_attention_(pair, mask, context);
  };
  if (variant_ == Variant::kMonomer) {
    attend();
  }
  pair = outgoing_multiplication_(pair, mask, context);
  pair = incoming_multiplication_(pair, mask, context);
  if (variant_ == Variant::kMultimer) {
    attend();
  }
  return transition_(pair, context);
}

TemplatePairStackImpl::TemplatePairStackImpl(const TemplatePairStackConfig& config, Variant variant)
    : blocks_(register_list<TemplatePairBlock>(*this, "blocks", config.blocks, config, variant)) {}

Tensor TemplatePairStackImpl::forward(Tensor pair, const Tensor& mask, const Context& context) {
  for (const auto& [index, block] : std::views::enumerate(blocks_)) {
    const auto run = [module = block.ptr(), mask, inner = context.at(index)](const Tensors& in) {
      return Tensors{module->forward(in[0], mask, inner)};
    };
    pair = recomputable(context, {pair}, run)[0];
  }
  return pair;
}

}  // namespace pleat
