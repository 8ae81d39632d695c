#pragma once

#include "model/template_features.h"
#include "model/template_pair_stack.h"

namespace pleat {

struct TemplateConfig {
  bool enabled = true;
  DistanceBins distances{.count = 39, .first_edge = 3.25, .last_edge = 50.75};
  TemplatePairStackConfig pair_stack;
  int64_t pointwise_heads = 4;  ///< The multimer has no such attention
  int64_t pointwise_head_channels = 16;

  void describe(Settings& settings) {
    settings.add("enabled", enabled);
    settings.add("distances", distances);
    settings.add("pair_stack", pair_stack);
    settings.add("pointwise_heads", pointwise_heads);
    settings.add("pointwise_head_channels", pointwise_head_channels);
  }
};

/// Updates the pair representation from the templates, which all go through one pair stack. The
/// monomer then attends to them (Jumper et al. 2021, Algorithm 2, lines 9 to 13, and Algorithm 17).
/// The multimer gives the stack the query's pair representation too, and takes the mean.
class TemplatePairEmbedderImpl : public torch::nn::Module {
 public:
  TemplatePairEmbedderImpl(const TemplateConfig& config, int64_t pair_channels, Variant variant);

  /// Only the multimer reads `chain`: [residue].
  Tensor forward(const Templates& templates, const Tensor& pair, const Tensor& pair_mask,
                 const Context& context, const Tensor& chain = {});

  TemplatePairStack stack;

 private:
  Tensor attend(const Templates& templates, const Tensor& pair, const Tensor& pair_mask,
                const Context& context);
  Tensor add_mean(const Templates& templates, const Tensor& chain, const Tensor& pair,
                  const Tensor& pair_mask, const Context& context);

  TemplateConfig config_;
  Variant variant_;
  LayerNorm norm_{nullptr};
  Linear query_{nullptr};
  Linear output_{nullptr};
  // The monomer's.
  Linear embedding_{nullptr};
  Linear key_{nullptr};
  Linear value_{nullptr};
  // The multimer's, which has a layer for each feature.
  std::vector<Linear> embeddings_;
  LayerNorm query_norm_{nullptr};
};
TORCH_MODULE(TemplatePairEmbedder);

/// Turns each template's torsions into a row of the MSA (Algorithm 2, lines 7 and 8).
class TemplateTorsionEmbedderImpl : public torch::nn::Module {
 public:
  TemplateTorsionEmbedderImpl(int64_t msa_channels, Variant variant);

  TemplateRows forward(const Templates& templates, const Context& context);

 private:
  Variant variant_;
  Linear hidden_;
  Linear output_;
};
TORCH_MODULE(TemplateTorsionEmbedder);

}  // namespace pleat
