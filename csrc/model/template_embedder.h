#pragma once

#include "data/batch.h"
#include "model/distance_bins.h"
#include "model/template_pair_stack.h"

namespace pleat {

struct TemplateConfig {
  bool enabled = true;
  DistanceBins distances{.count = 39, .first_edge = 3.25, .last_edge = 50.75};
  TemplatePairStackConfig pair_stack;
  int64_t pointwise_heads = 4;
  int64_t pointwise_head_channels = 16;

  void describe(Settings& settings) {
    settings.add("enabled", enabled);
    settings.add("distances", distances);
    settings.add("pair_stack", pair_stack);
    settings.add("pointwise_heads", pointwise_heads);
    settings.add("pointwise_head_channels", pointwise_head_channels);
  }
};

/// Residue types, unknown and gap.
inline constexpr int64_t kTemplateTypes = 22;
/// Besides distances: two masks, two residue types and an unused unit vector.
inline constexpr int64_t kTemplatePairFeatures = 2 + 2 * kTemplateTypes + 3;

/// Updates the pair representation from the templates (Jumper et al. 2021, Algorithm 2, lines 9 to
/// 13): one pair stack for all of them, then pointwise attention (Algorithm 17).
class TemplatePairEmbedderImpl : public torch::nn::Module {
 public:
  TemplatePairEmbedderImpl(const TemplateConfig& config, int64_t pair_channels);

  Tensor forward(const Templates& templates, const Tensor& pair, const Tensor& pair_mask,
                 const Context& context);

  TemplatePairStack stack;

 private:
  TemplateConfig config_;
  Linear embedding_{nullptr};
  LayerNorm norm_{nullptr};
  Linear query_{nullptr};
  Linear key_{nullptr};
  Linear value_{nullptr};
  Linear output_{nullptr};
};
TORCH_MODULE(TemplatePairEmbedder);

/// Turns each template's torsions into a row of the MSA (Algorithm 2, lines 7 and 8).
class TemplateTorsionEmbedderImpl : public torch::nn::Module {
 public:
  explicit TemplateTorsionEmbedderImpl(int64_t msa_channels);

  struct Rows {
    Tensor values;  ///< [template, residue, channel]
    Tensor mask;    ///< [template, residue]
  };
  Rows forward(const Templates& templates, const Context& context);

 private:
  Linear hidden_;
  Linear output_;
};
TORCH_MODULE(TemplateTorsionEmbedder);

}  // namespace pleat
