#include "weights/foreign_shapes.h"

#include <numeric>

#include "base/error.h"
#include "weights/parameter_shapes.h"

namespace pleat {
namespace {

/// The linear layers of one module in a foreign file, by Pleat's names.
struct Shapes {
  const Path& path;
  const FindParameter& find;
  const ForeignNames& names;
  std::string prefix;

  Shapes in(std::string_view module) const {
    return {path, find, names, fmt::format("{}{}.", prefix, module)};
  }

  ForeignParameter weight(std::string_view layer) const {
    return find(names.at(in(layer).prefix + "weight").front(), 2);
  }

  int64_t inputs(std::string_view layer) const { return weight(layer).tensor.size(1); }

  /// The bias must agree, or else the blame for a misshapen tensor would fall on its neighbours.
  int64_t outputs(std::string_view layer) const {
    const std::vector<ForeignName>& weights = names.at(in(layer).prefix + "weight");
    const auto biases = names.find(in(layer).prefix + "bias");
    int64_t count = 0;
    for (size_t part = 0; part < weights.size(); ++part) {
      const ForeignParameter matrix = find(weights[part], 2);
      if (biases != names.end()) {
        const ForeignParameter bias = find(biases->second[part], 1);
        if (bias.tensor.size(0) != matrix.tensor.size(0)) {
          fail("{}: the shapes of the tensors {} and {} disagree", path, matrix.name, bias.name);
        }
      }
      count += matrix.tensor.size(0);
    }
    return count;
  }
};

void read_attention(const Shapes& module, int64_t heads, AttentionConfig& config) {
  config.heads = heads;
  config.head_channels = module.outputs("gate") / heads;
}

void read_biased_attention(const Shapes& module, AttentionConfig& config) {
  read_attention(module, module.outputs("pair_bias"), config);
}

int64_t transition_factor(const Shapes& module) {
  return std::max<int64_t>(1, module.outputs("expand") / module.outputs("contract"));
}

/// What the blocks of all stacks have in common.
void read_pair_layers(const Shapes& block, auto& config) {
  config.triangle_multiplication.channels = block.outputs("outgoing_multiplication.left");
  read_biased_attention(block.in("starting_attention"), config.triangle_attention);
}

void read_evoformer(const Shapes& block, EvoformerConfig& config) {
  read_pair_layers(block, config);
  config.msa_channels = block.outputs("msa_transition.contract");
  read_biased_attention(block.in("row_attention"), config.row_attention);
  const Shapes columns = block.in("column_attention");
  read_attention(columns, columns.weight("gate").heads.value_or(config.row_attention.heads),
                 config.column_attention);
  config.msa_transition_factor = transition_factor(block.in("msa_transition"));
  config.outer_product_channels = block.outputs("outer_product_mean.left");
  config.pair_transition_factor = transition_factor(block.in("pair_transition"));
}

void read_templates(const Shapes& module, bool multimer, TemplateConfig& config) {
  if (multimer) {
    config.distances.count = module.inputs("embeddings.0");
    config.pair_stack.channels = module.outputs("embeddings.0");
  } else {
    const int64_t width = module.outputs("query");
    config.pointwise_heads =
        module.weight("query").heads.value_or(std::gcd(width, config.pointwise_heads));
    config.pointwise_head_channels = width / config.pointwise_heads;
    config.distances.count = module.inputs("embedding") - kTemplatePairFeatures;
    config.pair_stack.channels = module.outputs("embedding");
  }
  const Shapes block = module.in("stack.blocks.0");
  read_pair_layers(block, config.pair_stack);
  config.pair_stack.transition_factor = transition_factor(block.in("pair_transition"));
}

void read_structure_module(const Shapes& module, StructureModuleConfig& config) {
  config.channels = module.outputs("input");
  config.torsions.channels = module.outputs("torsion_network.current");

  const Shapes points = module.in("attention");
  PointAttentionConfig& attention = config.attention;
  attention.heads = points.outputs("pair_bias");
  attention.key_channels = points.outputs("query") / attention.heads;
  attention.value_channels = points.outputs("key_value") / attention.heads - attention.key_channels;
  attention.key_points = points.outputs("query_points") / (3 * attention.heads);
  attention.value_points =
      points.outputs("key_value_points") / (3 * attention.heads) - attention.key_points;
}

void read_heads(const Shapes& module, HeadsConfig& config) {
  config.distogram.count = module.outputs("distogram");
  config.plddt_channels = module.outputs("plddt_first");
  config.plddt_bins = module.outputs("plddt");
  if (config.pae) {
    config.pae_bins.count = module.outputs("pae");
  }
}

}  // namespace

ModelConfig official_model(bool multimer) {
  return multimer ? ModelConfig{.multimer = true, .structure_module = {.length_unit = 20}}
                  : ModelConfig{};
}

ModelConfig infer_widths(const TensorFile& file, const FindParameter& find, ModelConfig outline,
                         Projections projections) {
  for (const auto& [name, tensor] : file.tensors) {
    if (tensor.numel() == 0) {
      fail("{}: the tensor {} is empty, or not dense, or of an unsupported type", file.path, name);
    }
  }
  require_within_limits(outline, file.path);
  const ForeignNames names = foreign_names(outline, projections);
  const Shapes model{file.path, find, names, ""};

  ModelConfig config = std::move(outline);
  config.pair_channels = model.outputs("input_embedder.left");
  config.single_channels = model.outputs("single_projection");
  config.max_relative_position = (model.inputs("input_embedder.relative_position") -
                                  count_relative_features(0, config.variant())) /
                                 2;
  config.recycled_distances.count = model.inputs("recycling_embedder.distances");
  if (config.templates.enabled) {
    read_templates(model.in("template_pairs"), config.multimer, config.templates);
  }
  read_evoformer(model.in("extra_msa.stack.blocks.0"), config.extra_msa);
  read_evoformer(model.in("evoformer.blocks.0"), config.evoformer);
  read_structure_module(model.in("structure_module"), config.structure_module);
  read_heads(model.in("heads"), config.heads);

  // Shapes that contradict each other can leave a size below one, which the settings refuse.
  Settings settings(config);
  settings.parse(settings.yaml(), file.path.string());
  return config;
}

}  // namespace pleat
