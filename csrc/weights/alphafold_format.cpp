#include "weights/alphafold_format.h"

#include "base/error.h"

namespace pleat {
namespace {

/// One of DeepMind's arrays, and the parameter that it holds for each block.
struct Array {
  std::vector<std::string> parameters;
  bool is_stacked = false;
  /// The dimension of the transposed parameter that is split in two, and the first part's size.
  std::optional<std::pair<int64_t, int64_t>> split;

  Tensor join(const NamedTensors& all) const {
    std::vector<Tensor> blocks;
    for (const std::string& name : parameters) {
      const Tensor transposed = all.at(name).t();
      blocks.push_back(split ? transposed.unflatten(split->first, {split->second, -1})
                             : transposed);
    }
    return is_stacked ? torch::stack(blocks) : blocks.front().contiguous();
  }

  Tensor parameter(const Tensor& array, int64_t block) const {
    const Tensor part = is_stacked ? array[block] : array;
    return (split ? part.flatten(split->first, split->first + 1) : part).t();
  }
};

using Arrays = std::map<std::string, Array>;

/// A module under both its names. Its methods add its children's parameters to the arrays.
struct Scope {
  Arrays& arrays;
  std::string ours;
  std::string theirs;
  bool is_stacked = false;

  /// Either name may be empty, where one side has no such level.
  Scope in(std::string_view our_name, std::string_view their_name) const {
    return {arrays, our_name.empty() ? ours : fmt::format("{}{}.", ours, our_name),
            their_name.empty() ? theirs : fmt::format("{}{}/", theirs, their_name), is_stacked};
  }

  Scope block(int64_t index) const {
    return {arrays, fmt::format("{}blocks.{}.", ours, index), theirs, true};
  }

  void array(std::string_view our_name, std::string_view their_name,
             std::optional<std::pair<int64_t, int64_t>> split = {}) const {
    Array& entry = arrays[fmt::format("{}/{}", theirs, their_name)];
    entry.parameters.push_back(ours + std::string(our_name));
    entry.is_stacked = is_stacked;
    entry.split = split;
  }

  void linear(std::string_view our_name, std::string_view their_name) const {
    in(our_name, their_name).array("weight", "weights");
    in(our_name, their_name).array("bias", "bias");
  }

  void norm(std::string_view our_name, std::string_view their_name) const {
    in(our_name, their_name).array("weight", "scale");
    in(our_name, their_name).array("bias", "offset");
  }
};

/// Haiku's name for the layer `index` of those that share a name.
std::string numbered(std::string_view name, int64_t index) {
  return index == 0 ? std::string(name) : fmt::format("{}_{}", name, index);
}

void attention(const Scope& module, int64_t heads, Queries queries = Queries::kPerSequence) {
  const Scope inner = module.in("", "attention");
  const auto key_split = queries == Queries::kGlobal
                             ? std::nullopt
                             : std::optional(std::pair<int64_t, int64_t>(1, heads));
  inner.array("query.weight", "query_w", {{1, heads}});
  inner.array("key.weight", "key_w", key_split);
  inner.array("value.weight", "value_w", key_split);
  inner.array("output.weight", "output_w", {{0, heads}});
  inner.array("output.bias", "output_b");
}

void gated_attention(const Scope& module, int64_t heads, Queries queries = Queries::kPerSequence) {
  attention(module, heads, queries);
  module.norm("norm", "query_norm");
  module.in("gate", "attention").array("weight", "gating_w", {{1, heads}});
  module.in("gate", "attention").array("bias", "gating_b", {{0, heads}});
}

void biased_attention(const Scope& module, int64_t heads) {
  gated_attention(module, heads);
  module.array("pair_bias.weight", "feat_2d_weights");
}

void transition(const Scope& module) {
  module.norm("norm", "input_layer_norm");
  module.linear("expand", "transition1");
  module.linear("contract", "transition2");
}

void triangle_multiplication(const Scope& module) {
  module.norm("norm", "layer_norm_input");
  module.linear("left", "left_projection");
  module.linear("left_gate", "left_gate");
  module.linear("right", "right_projection");
  module.linear("right_gate", "right_gate");
  module.norm("product_norm", "center_layer_norm");
  module.linear("output", "output_projection");
  module.linear("output_gate", "gating_linear");
}

void pair_layers(const Scope& block, int64_t heads) {
  triangle_multiplication(block.in("outgoing_multiplication", "triangle_multiplication_outgoing"));
  triangle_multiplication(block.in("incoming_multiplication", "triangle_multiplication_incoming"));
  biased_attention(block.in("starting_attention", "triangle_attention_starting_node"), heads);
  biased_attention(block.in("ending_attention", "triangle_attention_ending_node"), heads);
  transition(block.in("pair_transition", "pair_transition"));
}

void evoformer(const Scope& stack, const EvoformerConfig& config, Queries queries) {
  const char* column_name =
      queries == Queries::kGlobal ? "msa_column_global_attention" : "msa_column_attention";
  for (int64_t index = 0; index < config.blocks; ++index) {
    const Scope block = stack.block(index);
    const Scope rows = block.in("row_attention", "msa_row_attention_with_pair_bias");
    biased_attention(rows, config.row_attention.heads);
    rows.norm("pair_norm", "feat_2d_norm");
    gated_attention(block.in("column_attention", column_name), config.column_attention.heads,
                    queries);
    transition(block.in("msa_transition", "msa_transition"));

    const Scope outer = block.in("outer_product_mean", "outer_product_mean");
    outer.norm("norm", "layer_norm_input");
    outer.linear("left", "left_projection");
    outer.linear("right", "right_projection");
    outer.array("output.weight", "output_w", {{0, config.outer_product_channels}});
    outer.array("output.bias", "output_b");
    pair_layers(block, config.triangle_attention.heads);
  }
}

void templates(const Scope& trunk, const TemplateConfig& config) {
  const Scope pairs = trunk.in("template_pairs", "template_embedding");
  attention(pairs, config.pointwise_heads);
  const Scope each = pairs.in("", "single_template_embedding");
  each.linear("embedding", "embedding2d");
  each.norm("norm", "output_layer_norm");
  const Scope stack = each.in("stack", "template_pair_stack/__layer_stack_no_state");
  for (int64_t index = 0; index < config.pair_stack.blocks; ++index) {
    pair_layers(stack.block(index), config.pair_stack.triangle_attention.heads);
  }
  trunk.linear("template_torsions.hidden", "template_single_embedding");
  trunk.linear("template_torsions.output", "template_projection");
}

void trunk(const Scope& scope, const ModelConfig& config) {
  scope.linear("input_embedder.target", "preprocess_1d");
  scope.linear("input_embedder.msa", "preprocess_msa");
  scope.linear("input_embedder.left", "left_single");
  scope.linear("input_embedder.right", "right_single");
  scope.linear("input_embedder.relative_position", "pair_activiations");
  scope.norm("recycling_embedder.first_row_norm", "prev_msa_first_row_norm");
  scope.norm("recycling_embedder.pair_norm", "prev_pair_norm");
  scope.linear("recycling_embedder.distances", "prev_pos_linear");
  if (config.templates.enabled) {
    templates(scope, config.templates);
  }
  scope.linear("extra_msa.embedding", "extra_msa_activations");
  evoformer(scope.in("extra_msa.stack", "extra_msa_stack"), config.extra_msa, Queries::kGlobal);
  evoformer(scope.in("evoformer", "evoformer_iteration"), config.evoformer, Queries::kPerSequence);
  scope.linear("single_projection", "single_activations");
}

void structure_module(const Scope& module, const StructureModuleConfig& config) {
  module.norm("single_norm", "single_layer_norm");
  module.norm("pair_norm", "pair_layer_norm");
  module.linear("input", "initial_projection");

  const Scope layer = module.in("", "fold_iteration");
  const Scope points = layer.in("attention", "invariant_point_attention");
  points.array("point_weights", "trainable_point_weights");
  points.linear("query", "q_scalar");
  points.linear("key_value", "kv_scalar");
  points.linear("query_points", "q_point_local");
  points.linear("key_value_points", "kv_point_local");
  points.linear("pair_bias", "attention_2d");
  points.linear("output", "output_projection");
  layer.norm("attention_norm", "attention_layer_norm");
  const int64_t last = config.transition_layers - 1;
  for (int64_t index = 0; index < last; ++index) {
    layer.linear(fmt::format("transition_hidden.{}", index), numbered("transition", index));
  }
  layer.linear("transition_output", numbered("transition", last));
  layer.norm("transition_norm", "transition_layer_norm");
  layer.linear("backbone_update", "affine_update");

  const Scope torsions = layer.in("torsion_network", "rigid_sidechain");
  torsions.linear("current", "input_projection");
  torsions.linear("initial", "input_projection_1");
  for (int64_t index = 0; index < config.torsions.blocks; ++index) {
    torsions.linear(fmt::format("first.{}", index), numbered("resblock1", index));
    torsions.linear(fmt::format("second.{}", index), numbered("resblock2", index));
  }
  torsions.linear("output", "unnormalized_angles");
}

void heads(const Scope& scope, const HeadsConfig& config) {
  scope.linear("distogram", "distogram_head/half_logits");
  scope.linear("masked_msa", "masked_msa_head/logits");
  scope.norm("plddt_norm", "predicted_lddt_head/input_layer_norm");
  scope.linear("plddt_first", "predicted_lddt_head/act_0");
  scope.linear("plddt_second", "predicted_lddt_head/act_1");
  scope.linear("plddt", "predicted_lddt_head/logits");
  scope.linear("resolved", "experimentally_resolved_head/logits");
  if (config.pae) {
    scope.linear("pae", "predicted_aligned_error_head/logits");
  }
}

Arrays arrays_of(const ModelConfig& config) {
  Arrays arrays;
  const Scope root{arrays, "", std::string(kAlphaFoldRoot)};
  trunk(root.in("", "evoformer"), config);
  structure_module(root.in("structure_module", "structure_module"), config.structure_module);
  heads(root.in("heads", ""), config.heads);
  return arrays;
}

}  // namespace

NamedTensors to_alphafold(const NamedTensors& parameters, const ModelConfig& config) {
  NamedTensors converted;
  for (const auto& [key, array] : arrays_of(config)) {
    converted[key] = array.join(parameters);
  }
  return converted;
}

NamedTensors from_alphafold(const TensorFile& file, const ModelConfig& config) {
  NamedTensors shapes;
  for (const auto& item : AlphaFold(config)->named_parameters()) {
    shapes[item.key()] = torch::empty(item.value().sizes(), torch::kMeta);
  }
  const Arrays arrays = arrays_of(config);
  NamedTensors parameters;
  for (const auto& [key, array] : arrays) {
    const Tensor& stored = file.at(key, array.join(shapes).sizes());
    for (int64_t block = 0; const std::string& name : array.parameters) {
      parameters[name] = array.parameter(stored, block++);
    }
  }
  for (const auto& [key, stored] : file.tensors) {
    if (!arrays.contains(key)) {
      fail("{}: the tensor {} has no place in the monomer model", file.path, key);
    }
  }
  return parameters;
}

}  // namespace pleat
