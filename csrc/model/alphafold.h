#pragma once

#include <functional>

#include "model/atom_encoder.h"
#include "model/bond_embedder.h"
#include "model/confidence_head.h"
#include "model/embedders.h"
#include "model/heads.h"
#include "model/structure_module.h"
#include "model/template_embedder.h"

namespace pleat {

/// The defaults are AlphaFold's model_1_ptm.
struct ModelConfig {
  bool multimer = false;  ///< AlphaFold-Multimer's architecture, which folds complexes
  int64_t pair_channels = 128;
  int64_t single_channels = 384;
  int64_t max_relative_position = 32;
  DistanceBins recycled_distances{.count = 15, .first_edge = 3.25, .last_edge = 20.75};
  TemplateConfig templates;
  EvoformerConfig extra_msa{.blocks = 4,
                            .msa_channels = 64,
                            .row_attention = {.heads = 8, .head_channels = 8, .dropout = 0.15},
                            .column_attention = {.heads = 8, .head_channels = 8}};
  EvoformerConfig evoformer;
  std::string head = "structure_module";  ///< What turns the trunk's output into atoms
  StructureModuleConfig structure_module;
  HeadsConfig heads;
  AtomEncoderConfig atom_encoder;
  DiffusionConfig diffusion;
  ConfidenceConfig confidence;  ///< Of the diffusion head's samples

  bool diffuses() const { return head == "diffusion"; }
  Variant variant() const { return multimer ? Variant::kMultimer : Variant::kMonomer; }

  void describe(Settings& settings) {
    settings.add("multimer", multimer);
    settings.add("pair_channels", pair_channels);
    settings.add("single_channels", single_channels);
    settings.add("max_relative_position", max_relative_position);
    settings.add("recycled_distances", recycled_distances);
    settings.add("templates", templates);
    settings.add("extra_msa", extra_msa);
    settings.add("evoformer", evoformer);
    settings.add("head", head, {"structure_module", "diffusion"});
    settings.add("structure_module", structure_module);
    settings.add("heads", heads);
    settings.add("atom_encoder", atom_encoder);
    settings.add("diffusion", diffusion);
    settings.add("confidence", confidence);
  }
};

/// The last pass through the model, in float32.
struct Outputs {
  HeadInputs<Tensor> representations;
  Fold fold;
  Logits logits;
  int64_t recycles = 0;  ///< The passes before this one
  /// With the diffusion head, in place of `fold` and the logits of confidence.
  std::optional<DiffusionInputs> diffusion_inputs;
};

/// How many passes come before the last, and what they read.
struct Recycling {
  int64_t limit = 0;
  /// Å. Once a pass changes the distances between alpha carbons by no more than this, as a root
  /// mean square, the next is the last. 0: no such stop.
  double tolerance = 0;
  /// Gives a pass its MSA as it starts, in place of the batch's.
  std::function<MsaSample(int64_t pass)> draw_msa;
};

/// AlphaFold 2 (Jumper et al. 2021, Algorithm 2) or AlphaFold-Multimer (Evans et al. 2021), or the
/// latter's trunk under AlphaFold 3's diffusion module. Give it weights by initialize() or from a
/// file.
class AlphaFoldImpl : public torch::nn::Module {
 public:
  explicit AlphaFoldImpl(const ModelConfig& config);

  /// Makes `recycles` + 1 passes. Gradients flow through the last alone.
  Outputs forward(const Batch& batch, int64_t recycles, const Context& context);
  Outputs recycle(const Batch& batch, const Recycling& recycling, const Context& context);

  const ModelConfig& config() const { return config_; }

  // The modules are registered in the order of the forward pass, so that ranks can start to sum the
  // gradients of later ones during the backward pass. First the trunk.
  AtomEncoder atom_encoder{nullptr};
  InputEmbedder input_embedder{nullptr};
  BondEmbedder bond_embedder{nullptr};
  RecyclingEmbedder recycling_embedder{nullptr};
  TemplatePairEmbedder template_pairs{nullptr};
  TemplateTorsionEmbedder template_torsions{nullptr};
  ExtraMsaStack extra_msa{nullptr};
  Evoformer evoformer{nullptr};
  Linear single_projection{nullptr};

  StructureModule structure_module{nullptr};
  Heads heads{nullptr};
  // forward() runs neither of these, as training and prediction call them differently.
  DiffusionModule diffusion{nullptr};
  ConfidenceHead confidence{nullptr};

 private:
  /// The pooled atoms, after the class of a token if the batch has tokens: [residue, channel], the
  /// same for every pass. Undefined without the atom encoder.
  Tensor encode_atoms(const Batch& batch, const Context& context);
  MsaAndPair run_trunk(const Batch& batch, const Tensor& pooled_atoms, const MsaSample& sample,
                       std::optional<Recycled> previous, const Context& context);
  /// One pass, without the heads.
  Outputs run_pass(const Batch& batch, const Tensor& pooled_atoms, const MsaSample& sample,
                   std::optional<Recycled> previous, const Context& context);

  ModelConfig config_;
};
TORCH_MODULE(AlphaFold);

}  // namespace pleat
