// Each line names a module or a parameter three times: in Pleat, in AlphaFold and in OpenFold.

#include "weights/foreign_names.h"

#include <fmt/format.h>

namespace pleat {
namespace {

using Split = std::optional<ForeignName::Split>;
using Text = std::string_view;

/// A module under its three names. Its methods add its children's parameters to the table.
struct Scope {
  ForeignNames& table;
  std::string ours;
  ForeignName theirs;  ///< How its parameters' keys start, and what else they have in common
  Projections projections;

  /// A name is empty where that program has no such level.
  Scope in(Text our_name, Text alphafold_name, Text openfold_name) const {
    const auto extend = [](std::string& parent, Text child, char separator) {
      if (!child.empty()) {
        parent.append(child).push_back(separator);
      }
    };
    Scope scope = *this;
    extend(scope.ours, our_name, '.');
    extend(scope.theirs.alphafold.key, alphafold_name, '/');
    extend(scope.theirs.openfold.key, openfold_name, '.');
    return scope;
  }

  Scope block(int64_t index) const {
    const std::string name = fmt::format("blocks.{}", index);
    Scope scope = in(name, "", name);
    scope.theirs.block = index;
    return scope;
  }

  void parameter(Text our_name, Text alphafold_name, Text openfold_name, Split split = {}) const {
    ForeignName& name = table[ours + std::string(our_name)].emplace_back(theirs);
    name.alphafold.key.append("/").append(alphafold_name);
    name.openfold.key.append(openfold_name);
    name.split = split;
  }

  /// Of a layer that is no module of its own in AlphaFold.
  void weight(Text our_layer, Text alphafold_name, Text openfold_layer, Split split = {}) const {
    in(our_layer, "", openfold_layer).parameter("weight", alphafold_name, "weight", split);
  }
  void bias(Text our_layer, Text alphafold_name, Text openfold_layer, Split split = {}) const {
    in(our_layer, "", openfold_layer).parameter("bias", alphafold_name, "bias", split);
  }

  void linear(Text our_name, Text alphafold_name, Text openfold_name) const {
    const Scope layer = in(our_name, alphafold_name, openfold_name);
    layer.weight("", "weights", "");
    layer.bias("", "bias", "");
  }

  void norm(Text our_name, Text alphafold_name, Text openfold_name) const {
    const Scope layer = in(our_name, alphafold_name, openfold_name);
    layer.weight("", "scale", "");
    layer.bias("", "offset", "");
  }
};

void attention(const Scope& module, int64_t heads, Queries queries = Queries::kPerSequence) {
  const Split key_split = queries == Queries::kGlobal ? Split() : Split({1, heads});
  module.weight("query", "query_w", "linear_q", {{1, heads}});
  module.weight("key", "key_w", "linear_k", key_split);
  module.weight("value", "value_w", "linear_v", key_split);
  module.weight("output", "output_w", "linear_o", {{0, heads}});
  module.bias("output", "output_b", "linear_o");
}

void gated_attention(const Scope& module, int64_t heads, Queries queries = Queries::kPerSequence) {
  const Scope inner =
      module.in("", "attention", queries == Queries::kGlobal ? "global_attention" : "mha");
  attention(inner, heads, queries);
  inner.weight("gate", "gating_w", "linear_g", {{1, heads}});
  inner.bias("gate", "gating_b", "linear_g", {{0, heads}});
}

void msa_attention(const Scope& module, int64_t heads, Queries queries = Queries::kPerSequence) {
  module.norm("norm", "query_norm", "layer_norm_m");
  gated_attention(module, heads, queries);
}

void triangle_attention(const Scope& module, int64_t heads) {
  module.norm("norm", "query_norm", "layer_norm");
  module.weight("pair_bias", "feat_2d_weights", "linear");
  gated_attention(module, heads);
}

void transition(const Scope& module) {
  module.norm("norm", "input_layer_norm", "layer_norm");
  module.linear("expand", "transition1", "linear_1");
  module.linear("contract", "transition2", "linear_2");
}

/// OpenFold follows the paper, whose a and b are AlphaFold's right and left for incoming edges.
void triangle_multiplication(const Scope& module, ops::Edges edges) {
  const bool is_fused = module.projections == Projections::kFused;
  module.norm("norm", is_fused ? "left_norm_input" : "layer_norm_input", "layer_norm_in");
  for (const int64_t half : {0, 1}) {
    const std::string side = half == 0 ? "left" : "right";
    const bool is_a = (half == 0) == (edges == ops::Edges::kOutgoing);
    if (is_fused) {
      Scope halves = module;
      halves.theirs.alphafold.half = half;
      halves.theirs.openfold.half = is_a ? 0 : 1;
      halves.linear(side, "projection", "linear_ab_p");
      halves.linear(side + "_gate", "gate", "linear_ab_g");
    } else {
      module.linear(side, side + "_projection", is_a ? "linear_a_p" : "linear_b_p");
      module.linear(side + "_gate", side + "_gate", is_a ? "linear_a_g" : "linear_b_g");
    }
  }
  module.norm("product_norm", is_fused ? "center_norm" : "center_layer_norm", "layer_norm_out");
  module.linear("output", "output_projection", "linear_z");
  module.linear("output_gate", "gating_linear", "linear_g");
}

void pair_layers(const Scope& block, int64_t heads) {
  triangle_multiplication(
      block.in("outgoing_multiplication", "triangle_multiplication_outgoing", "tri_mul_out"),
      ops::Edges::kOutgoing);
  triangle_multiplication(
      block.in("incoming_multiplication", "triangle_multiplication_incoming", "tri_mul_in"),
      ops::Edges::kIncoming);
  triangle_attention(
      block.in("starting_attention", "triangle_attention_starting_node", "tri_att_start"), heads);
  triangle_attention(block.in("ending_attention", "triangle_attention_ending_node", "tri_att_end"),
                     heads);
  transition(block.in("pair_transition", "pair_transition", "pair_transition"));
}

void evoformer(const Scope& stack, const EvoformerConfig& config, Queries queries) {
  for (int64_t index = 0; index < config.blocks; ++index) {
    const Scope block = stack.block(index);
    const Scope rows = block.in("row_attention", "msa_row_attention_with_pair_bias", "msa_att_row");
    msa_attention(rows, config.row_attention.heads);
    rows.norm("pair_norm", "feat_2d_norm", "layer_norm_z");
    rows.weight("pair_bias", "feat_2d_weights", "linear_z");
    const Scope columns =
        queries == Queries::kGlobal
            ? block.in("column_attention", "msa_column_global_attention", "msa_att_col")
            : block.in("column_attention", "msa_column_attention", "msa_att_col._msa_att");
    msa_attention(columns, config.column_attention.heads, queries);
    transition(block.in("msa_transition", "msa_transition", "msa_transition"));

    const Scope outer = block.in("outer_product_mean", "outer_product_mean", "outer_product_mean");
    outer.norm("norm", "layer_norm_input", "layer_norm");
    outer.linear("left", "left_projection", "linear_1");
    outer.linear("right", "right_projection", "linear_2");
    outer.weight("output", "output_w", "linear_out", {{0, config.outer_product_channels}});
    outer.bias("output", "output_b", "linear_out");
    pair_layers(block.in("", "", "pair_stack"), config.triangle_attention.heads);
  }
}

void template_stack(const Scope& pairs, Text alphafold_name,
                    const TemplatePairStackConfig& config) {
  const Scope stack = pairs.in("", "single_template_embedding", "template_pair_stack");
  for (int64_t index = 0; index < config.blocks; ++index) {
    pair_layers(stack.in("stack", alphafold_name, "").block(index),
                config.triangle_attention.heads);
  }
  stack.norm("norm", "output_layer_norm", "layer_norm");
}

void monomer_templates(const Scope& scope, const TemplateConfig& config) {
  const Scope pairs = scope.in("template_pairs", "template_embedding", "");
  pairs.linear("embedding", "single_template_embedding/embedding2d",
               "template_pair_embedder.linear");
  template_stack(pairs, "template_pair_stack/__layer_stack_no_state", config.pair_stack);
  attention(pairs.in("", "attention", "template_pointwise_att.mha"), config.pointwise_heads);
  const Scope torsions = scope.in("template_torsions", "", "template_single_embedder");
  torsions.linear("hidden", "template_single_embedding", "linear_1");
  torsions.linear("output", "template_projection", "linear_2");
}

void multimer_templates(const Scope& scope, const TemplateConfig& config) {
  const Scope pairs = scope.in("template_pairs", "template_embedding", "");
  const Scope inputs = pairs.in("", "single_template_embedding", "template_pair_embedder");
  for (size_t index = 0;
       const Text openfold_name :
       {"dgram_linear", "pseudo_beta_mask_linear", "aatype_linear_1", "aatype_linear_2", "x_linear",
        "y_linear", "z_linear", "backbone_mask_linear"}) {
    Scope layer = inputs.in(fmt::format("embeddings.{}", index),
                            fmt::format("template_pair_embedding_{}", index), openfold_name);
    layer.bias("", "bias", "");
    layer.theirs.reads_scalar = index > 0 && kTemplatePairWidths.at(index - 1) == 1;
    layer.weight("", "weights", "");
    ++index;
  }
  inputs.norm("query_norm", "query_embedding_norm", "query_embedding_layer_norm");
  inputs.linear("query", "template_pair_embedding_8", "query_embedding_linear");
  template_stack(pairs, "template_embedding_iteration", config.pair_stack);
  pairs.linear("output", "output_linear", "linear_t");
  const Scope torsions = scope.in("template_torsions", "", "template_single_embedder");
  torsions.linear("hidden", "template_single_embedding", "template_single_embedder");
  torsions.linear("output", "template_projection", "template_projector");
}

void trunk(const Scope& scope, const ModelConfig& config) {
  const Scope input = scope.in("input_embedder", "", "input_embedder");
  input.linear("target", "preprocess_1d", "linear_tf_m");
  input.linear("msa", "preprocess_msa", "linear_msa_m");
  input.linear("left", "left_single", "linear_tf_z_i");
  input.linear("right", "right_single", "linear_tf_z_j");
  input.linear("relative_position",
               config.multimer ? "~_relative_encoding/position_activations" : "pair_activiations",
               "linear_relpos");
  const Scope recycling = scope.in("recycling_embedder", "", "recycling_embedder");
  recycling.norm("first_row_norm", "prev_msa_first_row_norm", "layer_norm_m");
  recycling.norm("pair_norm", "prev_pair_norm", "layer_norm_z");
  recycling.linear("distances", "prev_pos_linear", "linear");
  if (config.templates.enabled) {
    const auto templates = config.multimer ? multimer_templates : monomer_templates;
    templates(scope.in("", "", "template_embedder"), config.templates);
  }
  scope.linear("extra_msa.embedding", "extra_msa_activations", "extra_msa_embedder.linear");
  evoformer(scope.in("extra_msa.stack", "extra_msa_stack", "extra_msa_stack"), config.extra_msa,
            Queries::kGlobal);
  evoformer(scope.in("evoformer", "evoformer_iteration", "evoformer"), config.evoformer,
            Queries::kPerSequence);
  scope.linear("single_projection", "single_activations", "evoformer.linear");
}

void torsion_network(const Scope& module, const TorsionNetworkConfig& config) {
  module.linear("current", "input_projection", "linear_in");
  module.linear("initial", "input_projection_1", "linear_initial");
  for (int64_t index = 0; index < config.blocks; ++index) {
    const Scope block = module.in("", "", fmt::format("layers.{}", index));
    block.linear(fmt::format("first.{}", index), haiku_name("resblock1", index), "linear_1");
    block.linear(fmt::format("second.{}", index), haiku_name("resblock2", index), "linear_2");
  }
  module.linear("output", "unnormalized_angles", "linear_out");
}

void monomer_projections(const Scope& module) {
  module.linear("query", "q_scalar", "linear_q");
  module.linear("key_value", "kv_scalar", "linear_kv");
  module.linear("query_points", "q_point_local", "linear_q_points.linear");
  module.linear("key_value_points", "kv_point_local", "linear_kv_points.linear");
}

/// Keys and values have layers of their own there.
void multimer_projections(const Scope& module, const PointAttentionConfig& config) {
  const auto scalars = [&](Text our_name, char role, int64_t first, int64_t count) {
    Scope layer = module.in(our_name, fmt::format("{}_scalar_projection", role),
                            fmt::format("linear_{}", role));
    layer.theirs.share = {1, config.heads, first, count};
    layer.weight("", "weights", "", {{1, config.heads}});
  };
  const auto points = [&](Text our_name, char role, int64_t first, int64_t count) {
    Scope layer = module.in(our_name, fmt::format("{}_point_projection/point_projection", role),
                            fmt::format("linear_{}_points.linear", role));
    layer.theirs.share = {3, config.heads, first, count};
    layer.weight("", "weights", "", {{1, config.heads}});
    layer.bias("", "bias", "", {{0, config.heads}});
  };
  scalars("query", 'q', 0, config.key_channels);
  scalars("key_value", 'k', 0, config.key_channels);
  scalars("key_value", 'v', config.key_channels, config.value_channels);
  points("query_points", 'q', 0, config.key_points);
  points("key_value_points", 'k', 0, config.key_points);
  points("key_value_points", 'v', config.key_points, config.value_points);
}

void structure_module(const Scope& module, const StructureModuleConfig& config, bool multimer) {
  module.norm("single_norm", "single_layer_norm", "layer_norm_s");
  module.norm("pair_norm", "pair_layer_norm", "layer_norm_z");
  module.linear("input", "initial_projection", "linear_in");

  const Scope layer = module.in("", "fold_iteration", "");
  const Scope points = layer.in("attention", "invariant_point_attention", "ipa");
  points.parameter("point_weights", "trainable_point_weights", "head_weights");
  if (multimer) {
    multimer_projections(points, config.attention);
  } else {
    monomer_projections(points);
  }
  points.linear("pair_bias", "attention_2d", "linear_b");
  points.linear("output", "output_projection", "linear_out");
  layer.norm("attention_norm", "attention_layer_norm", "layer_norm_ipa");
  for (int64_t index = 0; index < config.transition_layers; ++index) {
    const bool is_last = index + 1 == config.transition_layers;
    layer.linear(is_last ? "transition_output" : fmt::format("transition_hidden.{}", index),
                 haiku_name("transition", index),
                 fmt::format("transition.layers.0.linear_{}", index + 1));
  }
  layer.norm("transition_norm", "transition_layer_norm", "transition.layer_norm");
  layer.linear("backbone_update", multimer ? "quat_rigid/rigid" : "affine_update",
               "bb_update.linear");
  torsion_network(layer.in("torsion_network", "rigid_sidechain", "angle_resnet"), config.torsions);
}

void heads(const Scope& scope, const HeadsConfig& config) {
  scope.linear("distogram", "distogram_head/half_logits", "distogram.linear");
  scope.linear("masked_msa", "masked_msa_head/logits", "masked_msa.linear");
  const Scope plddt = scope.in("", "predicted_lddt_head", "plddt");
  plddt.norm("plddt_norm", "input_layer_norm", "layer_norm");
  plddt.linear("plddt_first", "act_0", "linear_1");
  plddt.linear("plddt_second", "act_1", "linear_2");
  plddt.linear("plddt", "logits", "linear_3");
  scope.linear("resolved", "experimentally_resolved_head/logits", "experimentally_resolved.linear");
  if (config.pae) {
    scope.linear("pae", "predicted_aligned_error_head/logits", "tm.linear");
  }
}

}  // namespace

Projections official_projections(const ModelConfig& config) {
  return config.multimer ? Projections::kFused : Projections::kSeparate;
}

ForeignNames foreign_names(const ModelConfig& config, Projections projections) {
  ForeignNames table;
  const Scope root{table, "", {.alphafold = {std::string(kAlphaFoldRoot)}}, projections};
  trunk(root.in("", "evoformer", ""), config);
  structure_module(root.in("structure_module", "structure_module", "structure_module"),
                   config.structure_module, config.multimer);
  heads(root.in("heads", "", "aux_heads"), config.heads);
  return table;
}

std::string haiku_name(std::string_view name, int64_t index) {
  return index == 0 ? std::string(name) : fmt::format("{}_{}", name, index);
}

}  // namespace pleat
