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

/// Updates the pair representation from the templates, which all go through one pair stack.
class TemplatePairEmbedderImpl : public torch::nn::Module {
 public:
  /// Only the multimer reads `chain`: [residue].
  virtual Tensor forward(const Templates& templates, const Tensor& chain, const Tensor& pair,
                         const Tensor& pair_mask, const Context& context) = 0;

  TemplatePairStack stack;

 protected:
  TemplatePairEmbedderImpl(const TemplatePairStackConfig& config, Variant variant);

  /// The stack, and the LayerNorm that follows it.
  Tensor refine(Tensor embedded, const Tensor& pair_mask, const Context& context);

 private:
  LayerNorm norm_;
};
TORCH_MODULE(TemplatePairEmbedder);

TemplatePairEmbedder make_template_pair_embedder(const TemplateConfig& config,
                                                 int64_t pair_channels, Variant variant);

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
