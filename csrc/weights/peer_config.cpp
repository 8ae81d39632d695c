#include "weights/peer_config.h"

#include <cmath>
#include <set>

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace pleat {
namespace {

using nlohmann::json;
using Text = std::string_view;

/// "atom encoder" for model.atom_encoder.enabled.
std::string in_words(Text key) {
  const std::vector<Text> names = split(key, '.');
  std::string name(names[names.size() - (names.back() == "enabled" ? 2 : 1)]);
  std::ranges::replace(name, '_', ' ');
  return name;
}

/// What has been translated so far.
struct Ledger {
  explicit Ledger(ModelCard model_card) : card(std::move(model_card)) {
    for (auto& [key, text] : Settings(card).values()) {
      ours.emplace(key, std::move(text));
    }
  }

  ModelCard card;
  std::map<std::string, std::string> ours;
  std::set<std::string> translated;
  json theirs;
  std::map<std::string, std::string> origins;  ///< Of each of their keys
  std::vector<std::pair<std::string, std::string>> equal_keys;
  std::string conflict;

  /// Dropout changes no prediction, nor do the settings of a part that is switched off.
  bool matters(const std::string& key) const {
    const ModelConfig& model = card.model;
    return key.starts_with("model.") && !key.ends_with("dropout") &&
           (model.templates.enabled || !key.starts_with("model.templates.")) &&
           (!model.multimer || !key.starts_with("model.templates.pointwise_")) &&
           (model.atom_encoder.enabled || !key.starts_with("model.atom_encoder.")) &&
           !key.starts_with("model.diffusion.") && !key.starts_with("model.confidence.") &&
           (model.heads.pae || !key.starts_with("model.heads.pae_bins."));
  }

  PeerConfig finish() {
    ModelCard official{.model = {.multimer = card.model.multimer}};
    std::string unknown;
    for (const std::string& key : Settings(card).differences(Settings(official))) {
      if (unknown.empty() && matters(key) && !translated.contains(key)) {
        unknown = fmt::format("{} ({}={})", in_words(key), key, ours.at(key));
      }
    }
    return {theirs.dump(2) + "\n", unknown, conflict,
            card.model.multimer ? "model_1_multimer_v3" : "model_1_ptm"};
  }
};

/// A section of the config under both its names.
struct Section {
  Ledger& ledger;
  std::string ours;
  std::string theirs;

  /// Either name may be empty, where one side has no such level.
  Section in(Text our_name, Text their_name) const {
    return {ledger, our_name.empty() ? ours : fmt::format("{}{}.", ours, our_name),
            their_name.empty() ? theirs : fmt::format("{}{}.", theirs, their_name)};
  }

  /// Their key has a value that follows from ours.
  void derive(Text our_name, Text their_name, const json& value) const {
    const std::string our_key = ours + std::string(our_name);
    const std::string their_key = theirs + std::string(their_name);
    const std::string origin = fmt::format("{}={}", our_key, ledger.ours.at(our_key));
    ledger.translated.insert(our_key);
    if (const auto [first, is_new] = ledger.origins.emplace(their_key, origin); is_new) {
      ledger.theirs[their_key] = value;
    } else if (ledger.theirs[their_key] != value && ledger.conflict.empty()) {
      ledger.conflict =
          fmt::format("{} and {} are one setting there, {}", first->second, origin, their_key);
    }
  }

  /// Their key has the value of ours.
  void copy(Text our_name, Text their_name) const {
    const std::string our_key = ours + std::string(our_name);
    derive(our_name, their_name, json::parse(ledger.ours.at(our_key)));
    ledger.equal_keys.emplace_back(our_key, theirs + std::string(their_name));
  }

  void bins(Text count, Text first_edge, Text last_edge) const {
    copy("count", count);
    copy("first_edge", first_edge);
    copy("last_edge", last_edge);
  }
};

namespace alphafold {

void attention(const Section& layer, const AttentionConfig& config) {
  layer.copy("heads", "num_head");
  layer.derive("head_channels", "key_dim", config.width());
  layer.derive("head_channels", "value_dim", config.width());
}

void pair_layers(const Section& block, const AttentionConfig& triangle_attention) {
  for (const char* name : {"triangle_attention_starting_node", "triangle_attention_ending_node"}) {
    attention(block.in("triangle_attention", name), triangle_attention);
  }
  for (const char* name :
       {"triangle_multiplication_outgoing", "triangle_multiplication_incoming"}) {
    block.in("triangle_multiplication", name).copy("channels", "num_intermediate_channel");
  }
}

/// The two stacks share one config. Unless that states a width, attention is as wide as its input.
void stacks(const Section& trunk, const ModelConfig& model) {
  for (const auto& [name, stack] :
       {std::pair("evoformer", model.evoformer), {"extra_msa", model.extra_msa}}) {
    const Section block = trunk.in(name, "evoformer");
    const auto msa_attention = [&](const Section& layer, AttentionConfig EvoformerConfig::* which) {
      if ((model.evoformer.*which).width() == model.evoformer.msa_channels &&
          (model.extra_msa.*which).width() == model.extra_msa.msa_channels) {
        layer.copy("heads", "num_head");
        layer.ledger.translated.insert(layer.ours + "head_channels");
      } else {
        attention(layer, stack.*which);
      }
    };
    msa_attention(block.in("row_attention", "msa_row_attention_with_pair_bias"),
                  &EvoformerConfig::row_attention);
    msa_attention(block.in("column_attention", "msa_column_attention"),
                  &EvoformerConfig::column_attention);
    block.copy("msa_transition_factor", "msa_transition.num_intermediate_factor");
    block.copy("outer_product_channels", "outer_product_mean.num_outer_channel");
    block.copy("pair_transition_factor", "pair_transition.num_intermediate_factor");
    pair_layers(block, stack.triangle_attention);
  }
  trunk.copy("evoformer.blocks", "evoformer_num_block");
  trunk.copy("evoformer.msa_channels", "msa_channel");
  trunk.copy("extra_msa.blocks", "extra_msa_stack_num_block");
  trunk.copy("extra_msa.msa_channels", "extra_msa_channel");
}

void templates(const Section& section, const TemplateConfig& config, bool multimer) {
  section.in("distances", "dgram_features").bins("num_bins", "min_bin", "max_bin");
  const Section stack = section.in("pair_stack", "template_pair_stack");
  if (multimer) {
    section.copy("pair_stack.channels", "num_channels");
  } else {
    section.copy("pointwise_heads", "attention.num_head");
    for (const char* name : {"attention.key_dim", "attention.value_dim"}) {
      section.derive("pointwise_head_channels", name,
                     config.pointwise_heads * config.pointwise_head_channels);
    }
    stack.copy("channels", "triangle_attention_ending_node.value_dim");
  }
  stack.copy("blocks", "num_block");
  stack.copy("transition_factor", "pair_transition.num_intermediate_factor");
  pair_layers(stack, config.pair_stack.triangle_attention);
}

void structure_module(const Section& section) {
  section.copy("layers", "num_layer");
  section.copy("channels", "num_channel");
  section.copy("attention.heads", "num_head");
  section.copy("attention.key_channels", "num_scalar_qk");
  section.copy("attention.value_channels", "num_scalar_v");
  section.copy("attention.key_points", "num_point_qk");
  section.copy("attention.value_points", "num_point_v");
  section.copy("transition_layers", "num_layer_in_transition");
  section.copy("torsions.channels", "sidechain.num_channel");
  section.copy("torsions.blocks", "sidechain.num_residual_block");
  section.copy("length_unit", "position_scale");
}

void heads(const Section& section, const HeadsConfig& config) {
  section.in("distogram", "distogram").bins("num_bins", "first_break", "last_break");
  section.copy("plddt_channels", "predicted_lddt.num_channels");
  section.copy("plddt_bins", "predicted_lddt.num_bins");
  section.derive("pae", "predicted_aligned_error.weight", config.pae ? 0.1 : 0);  // 0: no head
  if (config.pae) {
    section.copy("pae_bins.count", "predicted_aligned_error.num_bins");
    section.copy("pae_bins.last_edge", "predicted_aligned_error.max_error_bin");
  }
}

void translate(Ledger& ledger) {
  const ModelConfig& model = ledger.card.model;
  const Section root{ledger};
  const Section trunk = root.in("model", "model.embeddings_and_evoformer");
  trunk.copy("pair_channels", "pair_channel");
  trunk.copy("single_channels", "seq_channel");
  trunk.copy("max_relative_position", model.multimer ? "max_relative_idx" : "max_relative_feature");
  trunk.in("recycled_distances", "prev_pos").bins("num_bins", "min_bin", "max_bin");
  trunk.copy("templates.enabled", "template.enabled");
  if (model.templates.enabled) {
    templates(trunk.in("templates", "template"), model.templates, model.multimer);
  }
  stacks(trunk, model);
  structure_module(root.in("model.structure_module", "model.heads.structure_module"));
  heads(root.in("model.heads", "model.heads"), model.heads);

  root.copy("predict.recycles", "model.num_recycle");
  if (model.multimer) {  // It samples the MSA itself, and has no data section.
    root.copy("predict.recycle_tolerance", "model.recycle_early_stop_tolerance");
    root.copy("predict.msa_rows", "model.embeddings_and_evoformer.num_msa");
    root.copy("predict.extra_rows", "model.embeddings_and_evoformer.num_extra_msa");
    return;
  }
  root.copy("model.templates.enabled", "data.common.use_templates");
  root.copy("predict.recycles", "data.common.num_recycle");
  root.copy("predict.msa_rows", "data.eval.max_msa_clusters");
  root.derive("predict.msa_rows", "data.common.reduce_msa_clusters_by_max_templates", false);
  root.copy("predict.extra_rows", "data.common.max_extra_msa");
}

}  // namespace alphafold

namespace openfold {

void pair_layers(const Section& stack, Text heads, Text head_channels, Text multiplied_channels) {
  stack.copy("blocks", "no_blocks");
  stack.copy("triangle_attention.heads", heads);
  stack.copy("triangle_attention.head_channels", head_channels);
  stack.copy("triangle_multiplication.channels", multiplied_channels);
}

void evoformer(const Section& stack) {
  stack.copy("msa_channels", "c_m");
  for (const char* name : {"row_attention", "column_attention"}) {
    stack.in(name, "").copy("heads", "no_heads_msa");
    stack.in(name, "").copy("head_channels", "c_hidden_msa_att");
  }
  stack.copy("msa_transition_factor", "transition_n");
  stack.copy("pair_transition_factor", "transition_n");
  stack.copy("outer_product_channels", "c_hidden_opm");
  pair_layers(stack, "no_heads_pair", "c_hidden_pair_att", "c_hidden_mul");
}

void templates(const Section& model, const ModelConfig& config) {
  const Section section = model.in("templates", "template");
  section.in("distances", "distogram").bins("no_bins", "min_bin", "max_bin");
  if (config.multimer) {  // Its preset adds these keys as plain values, which follow no reference.
    model.copy("pair_channels", "template.c_z");
    model.copy("pair_channels", "template.template_pair_embedder.c_in");
    section.copy("pair_stack.channels", "c_t");
    section.copy("distances.count", "template_pair_embedder.c_dgram");
  } else {
    section.derive("distances.count", "template_pair_embedder.c_in",
                   config.templates.distances.count + kTemplatePairFeatures);
    section.copy("pointwise_heads", "template_pointwise_attention.no_heads");
    section.copy("pointwise_head_channels", "template_pointwise_attention.c_hidden");
  }
  const Section stack = section.in("pair_stack", "template_pair_stack");
  stack.copy("channels", "c_t");
  stack.copy("transition_factor", "pair_transition_n");
  pair_layers(stack, "no_heads", "c_hidden_tri_att", "c_hidden_tri_mul");
}

void structure_module(const Section& section, const StructureModuleConfig& config) {
  section.copy("layers", "no_blocks");
  section.copy("channels", "c_s");
  section.copy("attention.heads", "no_heads_ipa");
  section.copy("attention.key_channels", "c_ipa");
  section.copy("attention.value_channels", "c_ipa");
  section.copy("attention.key_points", "no_qk_points");
  section.copy("attention.value_points", "no_v_points");
  section.copy("torsions.channels", "c_resnet");
  section.copy("torsions.blocks", "no_resnet_blocks");
  if (config.length_unit == std::round(config.length_unit)) {  // Their key has the type int.
    section.copy("length_unit", "trans_scale_factor");
  }
}

void heads(const Section& section, const HeadsConfig& config) {
  section.copy("distogram.count", "model.heads.distogram.no_bins");
  section.in("distogram", "loss.distogram").bins("no_bins", "min_bin", "max_bin");
  section.copy("plddt_channels", "model.heads.lddt.c_hidden");
  section.copy("plddt_bins", "model.heads.lddt.no_bins");
  section.copy("plddt_bins", "loss.plddt_loss.no_bins");
  section.copy("pae", "model.heads.tm.enabled");
  if (config.pae) {
    section.copy("pae_bins.count", "model.heads.distogram.no_bins");
    section.copy("pae_bins.count", "loss.tm.no_bins");
    section.copy("pae_bins.last_edge", "model.heads.tm.max_bin");
    section.copy("pae_bins.last_edge", "loss.tm.max_bin");
  }
}

/// The keys c_z, c_m, c_s and c_t are references, so that one value reaches every module.
void translate(Ledger& ledger) {
  const ModelConfig& config = ledger.card.model;
  const Section root{ledger};
  const Section model = root.in("model", "model");
  model.copy("pair_channels", "input_embedder.c_z");
  model.copy("single_channels", "structure_module.c_s");
  model.copy("max_relative_position",
             config.multimer ? "input_embedder.max_relative_idx" : "input_embedder.relpos_k");
  model.in("recycled_distances", "recycling_embedder").bins("no_bins", "min_bin", "max_bin");
  model.copy("templates.enabled", "template.enabled");
  if (config.templates.enabled) {
    templates(model, config);
  }
  evoformer(model.in("extra_msa", "extra_msa.extra_msa_stack"));
  evoformer(model.in("evoformer", "evoformer_stack"));
  structure_module(model.in("structure_module", "structure_module"), config.structure_module);
  heads(root.in("model.heads", ""), config.heads);

  root.copy("predict.recycles", "data.common.max_recycling_iters");
  if (config.multimer) {
    root.copy("predict.recycle_tolerance", "model.recycle_early_stop_tolerance");
  }
  root.copy("predict.msa_rows", "data.predict.max_msa_clusters");
  root.copy("predict.extra_rows", "data.predict.max_extra_msa");
}

}  // namespace openfold
}  // namespace

PeerConfig alphafold_config(const ModelCard& card) {
  Ledger ledger(card);
  alphafold::translate(ledger);
  return ledger.finish();
}

PeerConfig openfold_config(const ModelCard& card) {
  Ledger ledger(card);
  openfold::translate(ledger);
  return ledger.finish();
}

std::vector<std::pair<std::string, std::string>> openfold_keys() {
  Ledger ledger(ModelCard{});
  openfold::translate(ledger);
  return ledger.equal_keys;
}

}  // namespace pleat
