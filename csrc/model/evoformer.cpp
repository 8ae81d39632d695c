#include "model/evoformer.h"

#include <ranges>
#include <span>

#include "runtime/recompute.h"

namespace pleat {
namespace {

MsaAndPair run_blocks(std::span<const EvoformerBlock> blocks, MsaAndPair state,
                      const MsaAndPair& masks, const Context& context) {
  for (const auto& [index, block] : std::views::enumerate(blocks)) {
    const auto run = [module = block.ptr(), masks, inner = context.at(index)](const Tensors& in) {
      const auto [msa, pair] = module->forward({in[0], in[1]}, masks, inner);
      return Tensors{msa, pair};
    };
    const Tensors out = recomputable(context, {state.msa, state.pair}, run);
    state = {out[0], out[1]};
  }
  return state;
}

}  // namespace

EvoformerBlockImpl::EvoformerBlockImpl(const EvoformerConfig& config, int64_t pair_channels,
                                       Queries queries, Variant variant)
    : row_attention(config.row_attention, config.msa_channels, pair_channels),
      column_attention(config.column_attention, config.msa_channels, queries),
      msa_transition(config.msa_channels, config.msa_transition_factor),
      outer_product_mean(config.msa_channels, config.outer_product_channels, pair_channels),
      outgoing_multiplication(config.triangle_multiplication, pair_channels, ops::Edges::kOutgoing),
      incoming_multiplication(config.triangle_multiplication, pair_channels, ops::Edges::kIncoming),
      starting_attention(config.triangle_attention, pair_channels, Node::kStarting),
      ending_attention(config.triangle_attention, pair_channels, Node::kEnding),
      pair_transition(pair_channels, config.pair_transition_factor),
      variant_(variant) {
  register_module("row_attention", row_attention);
  register_module("column_attention", column_attention);
  register_module("msa_transition", msa_transition);
  register_module("outer_product_mean", outer_product_mean);
  register_module("outgoing_multiplication", outgoing_multiplication);
  register_module("incoming_multiplication", incoming_multiplication);
  register_module("starting_attention", starting_attention);
  register_module("ending_attention", ending_attention);
  register_module("pair_transition", pair_transition);
}

MsaAndPair EvoformerBlockImpl::forward(MsaAndPair input, const MsaAndPair& masks,
                                       const Context& context) {
  auto [msa, pair] = std::move(input);
  if (variant_ == Variant::kMultimer) {
    pair = outer_product_mean(msa, masks.msa, pair, context);
  }
  msa = row_attention(msa, masks.msa, pair, context);
  msa = column_attention(msa, masks.msa, context);
  msa = msa_transition(msa, context);

  if (variant_ == Variant::kMonomer) {
    pair = outer_product_mean(msa, masks.msa, pair, context);
  }
  return {msa, pair_layers(std::move(pair), masks.pair, context)};
}

Tensor EvoformerBlockImpl::pair_alone(MsaAndPair input, const MsaAndPair& masks,
                                      const Context& context) {
  if (variant_ == Variant::kMonomer) {
    return forward(std::move(input), masks, context).pair;
  }
  return pair_layers(outer_product_mean(input.msa, masks.msa, input.pair, context), masks.pair,
                     context);
}

Tensor EvoformerBlockImpl::pair_layers(Tensor pair, const Tensor& mask, const Context& context) {
  pair = outgoing_multiplication(pair, mask, context);
  pair = incoming_multiplication(pair, mask, context);
  pair = starting_attention(pair, mask, context);
  pair = ending_attention(pair, mask, context);
  return pair_transition(pair, context);
}

EvoformerImpl::EvoformerImpl(const EvoformerConfig& config, int64_t pair_channels, Queries queries,
                             Variant variant)
    : blocks(register_list<EvoformerBlock>(*this, "blocks", config.blocks, config, pair_channels,
                                           queries, variant)) {}

MsaAndPair EvoformerImpl::forward(MsaAndPair state, const MsaAndPair& masks,
                                  const Context& context) {
  return run_blocks(blocks, std::move(state), masks, context);
}

Tensor EvoformerImpl::pair_alone(MsaAndPair state, const MsaAndPair& masks,
                                 const Context& context) {
  const size_t last = blocks.size() - 1;
  state = run_blocks(std::span(blocks).first(last), std::move(state), masks, context);
  const auto run = [block = blocks[last].ptr(), masks,
                    inner = context.at(last)](const Tensors& in) {
    return Tensors{block->pair_alone({in[0], in[1]}, masks, inner)};
  };
  return recomputable(context, {state.msa, state.pair}, run)[0];
}

}  // namespace pleat
