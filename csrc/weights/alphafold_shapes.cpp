// Reads a model's architecture from the shapes of DeepMind's arrays.

#include "base/error.h"
#include "weights/alphafold_format.h"

namespace pleat {
namespace {

/// The arrays under one scope of a file.
class Shapes {
 public:
  Shapes(const TensorFile& file, std::string prefix) : file_(file), prefix_(std::move(prefix)) {}

  Shapes in(std::string_view scope) const { return {file_, fmt::format("{}{}/", prefix_, scope)}; }

  bool has(std::string_view key) const {
    return file_.tensors.contains(prefix_ + std::string(key));
  }

  /// A size of an array. Negative dimensions count from the back.
  int64_t size(std::string_view key, int64_t dim = -1) const {
    const Tensor& array = file_.at(prefix_ + std::string(key));
    if (dim >= array.dim() || dim < -array.dim() || array.numel() == 0) {
      fail("{}: the tensor {}{} is empty or has too few dimensions", file_.path, prefix_, key);
    }
    return array.size(dim);
  }

  /// The width of a linear layer.
  int64_t outputs(std::string_view layer) const { return size(fmt::format("{}//weights", layer)); }
  int64_t inputs(std::string_view layer) const {
    return size(fmt::format("{}//weights", layer), -2);
  }

  /// How many layers are called `name`, `name`_1 and so on.
  int64_t count(std::string_view name) const {
    int64_t layers = 1;
    while (has(fmt::format("{}_{}//weights", name, layers))) {
      ++layers;
    }
    return layers;
  }

  void read_attention(std::string_view module, AttentionConfig& config) const {
    config.heads = in(module).size("attention//query_w", -2);
    config.head_channels = in(module).size("attention//query_w");
  }

  int64_t transition_factor(std::string_view module) const {
    return std::max<int64_t>(1,
                             in(module).outputs("transition1") / in(module).inputs("transition1"));
  }

  /// What the blocks of all stacks have in common.
  void read_pair_layers(auto& config) const {
    config.blocks = size("pair_transition/transition1//weights", 0);
    config.triangle_multiplication.channels = outputs("triangle_multiplication_outgoing/left_gate");
    read_attention("triangle_attention_starting_node", config.triangle_attention);
  }

 private:
  const TensorFile& file_;
  std::string prefix_;
};

void read_evoformer(const Shapes& stack, std::string_view column_name, EvoformerConfig& config) {
  stack.read_pair_layers(config);
  config.msa_channels = stack.inputs("msa_transition/transition1");
  stack.read_attention("msa_row_attention_with_pair_bias", config.row_attention);
  stack.read_attention(column_name, config.column_attention);
  config.msa_transition_factor = stack.transition_factor("msa_transition");
  config.outer_product_channels = stack.outputs("outer_product_mean/left_projection");
  config.pair_transition_factor = stack.transition_factor("pair_transition");
}

void read_templates(const Shapes& module, TemplateConfig& config) {
  config.pointwise_heads = module.size("attention//query_w", -2);
  config.pointwise_head_channels = module.size("attention//query_w");
  const Shapes each = module.in("single_template_embedding");
  config.distances.count = each.inputs("embedding2d") - kTemplatePairFeatures;
  config.pair_stack.channels = each.outputs("embedding2d");
  const Shapes stack = each.in("template_pair_stack/__layer_stack_no_state");
  stack.read_pair_layers(config.pair_stack);
  config.pair_stack.transition_factor = stack.transition_factor("pair_transition");
}

void read_structure_module(const Shapes& layer, StructureModuleConfig& config) {
  config.channels = layer.inputs("affine_update");
  config.transition_layers = layer.count("transition");
  config.torsions = {.channels = layer.outputs("rigid_sidechain/input_projection"),
                     .blocks = layer.count("rigid_sidechain/resblock1")};

  const Shapes points = layer.in("invariant_point_attention");
  PointAttentionConfig& attention = config.attention;
  attention.heads = points.outputs("attention_2d");
  attention.key_channels = points.outputs("q_scalar") / attention.heads;
  attention.value_channels = points.outputs("kv_scalar") / attention.heads - attention.key_channels;
  attention.key_points = points.outputs("q_point_local") / (3 * attention.heads);
  attention.value_points =
      points.outputs("kv_point_local") / (3 * attention.heads) - attention.key_points;
}

void read_heads(const Shapes& root, HeadsConfig& config) {
  config.distogram.count = root.outputs("distogram_head/half_logits");
  config.plddt_channels = root.inputs("predicted_lddt_head/logits");
  config.plddt_bins = root.outputs("predicted_lddt_head/logits");
  config.pae = root.has("predicted_aligned_error_head/logits//weights");
  if (config.pae) {
    config.pae_bins.count = root.outputs("predicted_aligned_error_head/logits");
  }
}

}  // namespace

ModelConfig infer_alphafold_config(const TensorFile& file) {
  const Shapes root(file, std::string(kAlphaFoldRoot));
  const Shapes trunk = root.in("evoformer");
  if (trunk.has("~_relative_encoding/position_activations//weights")) {
    fail("{}: these are AlphaFold-Multimer weights; Pleat runs the monomer model", file.path);
  }
  ModelConfig config;
  config.pair_channels = trunk.outputs("left_single");
  config.single_channels = trunk.outputs("single_activations");
  config.max_relative_position = trunk.inputs("pair_activiations") / 2;
  config.recycled_distances.count = trunk.inputs("prev_pos_linear");
  config.templates.enabled = trunk.has("template_embedding/attention//query_w");
  if (config.templates.enabled) {
    read_templates(trunk.in("template_embedding"), config.templates);
  }
  read_evoformer(trunk.in("extra_msa_stack"), "msa_column_global_attention", config.extra_msa);
  read_evoformer(trunk.in("evoformer_iteration"), "msa_column_attention", config.evoformer);
  read_structure_module(root.in("structure_module/fold_iteration"), config.structure_module);
  read_heads(root, config.heads);

  // Shapes that contradict each other can leave a size below one, which the settings refuse.
  Settings settings(config);
  settings.parse(settings.yaml(), file.path.string());
  return config;
}

}  // namespace pleat
