#pragma once

#include "model/msa_attention.h"
#include "model/outer_product_mean.h"
#include "model/transition.h"
#include "model/triangle_attention.h"
#include "model/triangle_multiplication.h"
#include "model/variant.h"

namespace pleat {

struct EvoformerConfig {
  int64_t blocks = 48;
  int64_t msa_channels = 256;
  AttentionConfig row_attention{.heads = 8, .head_channels = 32, .dropout = 0.15};
  AttentionConfig column_attention{.heads = 8, .head_channels = 32};
  int64_t msa_transition_factor = 4;
  int64_t outer_product_channels = 32;
  TriangleMultiplicationConfig triangle_multiplication;
  AttentionConfig triangle_attention{.heads = 4, .head_channels = 32, .dropout = 0.25};
  int64_t pair_transition_factor = 4;

  void describe(Settings& settings) {
    settings.add("blocks", blocks);
    settings.add("msa_channels", msa_channels);
    settings.add("row_attention", row_attention);
    settings.add("column_attention", column_attention);
    settings.add("msa_transition_factor", msa_transition_factor);
    settings.add("outer_product_channels", outer_product_channels);
    settings.add("triangle_multiplication", triangle_multiplication);
    settings.add("triangle_attention", triangle_attention);
    settings.add("pair_transition_factor", pair_transition_factor);
  }
};

/// The trunk's two representations, or their masks, which lack the channels.
struct MsaAndPair {
  Tensor msa;   ///< [sequence, residue, channel]
  Tensor pair;  ///< [residue, residue, channel]
};

/// One block of the Evoformer (Jumper et al. 2021, Algorithm 6) or, with global queries, of the
/// extra-MSA stack (Algorithm 18). In the multimer, the outer product mean comes first.
class EvoformerBlockImpl : public torch::nn::Module {
 public:
  EvoformerBlockImpl(const EvoformerConfig& config, int64_t pair_channels, Queries queries,
                     Variant variant = Variant::kMonomer);

  MsaAndPair forward(MsaAndPair input, const MsaAndPair& masks, const Context& context);
  /// Just the pair of forward(), for which the multimer need not update the MSA.
  Tensor pair_alone(MsaAndPair input, const MsaAndPair& masks, const Context& context);

  MsaRowAttention row_attention;
  MsaColumnAttention column_attention;
  Transition msa_transition;
  OuterProductMean outer_product_mean;
  TriangleMultiplication outgoing_multiplication;
  TriangleMultiplication incoming_multiplication;
  TriangleAttention starting_attention;
  TriangleAttention ending_attention;
  Transition pair_transition;

 private:
  Tensor pair_layers(Tensor pair, const Tensor& mask, const Context& context);

  Variant variant_;
};
TORCH_MODULE(EvoformerBlock);

class EvoformerImpl : public torch::nn::Module {
 public:
  EvoformerImpl(const EvoformerConfig& config, int64_t pair_channels, Queries queries,
                Variant variant);

  MsaAndPair forward(MsaAndPair state, const MsaAndPair& masks, const Context& context);
  Tensor pair_alone(MsaAndPair state, const MsaAndPair& masks, const Context& context);

  std::vector<EvoformerBlock> blocks;
};
TORCH_MODULE(Evoformer);

}  // namespace pleat
