#include "weights/alphafold_format.h"

#include "base/error.h"
#include "weights/foreign_grouping.h"
#include "weights/foreign_shapes.h"
#include "weights/name_prefixes.h"
#include "weights/parameter_shapes.h"

namespace pleat {
namespace {

Tensor to_array_layout(const Tensor& parameter, const ForeignName& name) {
  const Tensor array = name.reads_scalar ? parameter.squeeze(1) : parameter.t();
  return name.split ? array.unflatten(name.split->dim, {name.split->size, -1}) : array;
}

ForeignParameter from_array(const Tensor& array, const ForeignName& name) {
  Tensor part = name.block ? array[*name.block] : array;
  std::optional<int64_t> heads;
  if (name.split) {
    heads = part.size(name.split->dim);
    part = part.flatten(name.split->dim, name.split->dim + 1);
  }
  part = name.reads_scalar ? part.unsqueeze(1) : part.t();
  return {name.alphafold.key, unfuse(part, name.alphafold), heads};
}

NamedTensors to_arrays(const NamedTensors& parameters, const ForeignNames& names) {
  NamedTensors arrays;
  std::map<std::string, std::vector<Tensor>> stacks;
  for (const auto& [name, tensor] : group_as_in(&ForeignName::alphafold, parameters, names)) {
    if (name.block) {
      std::vector<Tensor>& blocks = stacks[name.alphafold.key];
      blocks.resize(std::max<size_t>(blocks.size(), *name.block + 1));
      blocks[*name.block] = to_array_layout(tensor, name);
    } else {
      arrays[name.alphafold.key] = to_array_layout(tensor, name).contiguous();
    }
  }
  for (const auto& [key, blocks] : stacks) {
    arrays[key] = torch::stack(blocks);
  }
  return arrays;
}

/// The optional parts and the numbers of blocks.
ModelConfig read_outline(const TensorFile& file) {
  const auto weights = [](std::string_view layer) {
    return fmt::format("{}{}//weights", kAlphaFoldRoot, layer);
  };
  const auto has = [&](std::string_view layer) { return file.tensors.contains(weights(layer)); };
  const auto blocks = [&](std::string_view stack) {
    const std::string layer = fmt::format("evoformer/{}/pair_transition/transition1", stack);
    return file.at(weights(layer), {-1, -1, -1}).size(0);
  };
  const auto repeats = [&](std::string_view layer) {
    int64_t count = 1;
    while (has(haiku_name(layer, count))) {
      ++count;
    }
    return count;
  };
  ModelConfig config = official_model(has("evoformer/~_relative_encoding/position_activations"));
  config.templates.enabled = has_prefix(file, fmt::format("{}evoformer/template_", kAlphaFoldRoot));
  if (config.templates.enabled) {
    config.templates.pair_stack.blocks =
        blocks(fmt::format("template_embedding/single_template_embedding/{}",
                           config.multimer ? "template_embedding_iteration"
                                           : "template_pair_stack/__layer_stack_no_state"));
  }
  config.extra_msa.blocks = blocks("extra_msa_stack");
  config.evoformer.blocks = blocks("evoformer_iteration");
  config.structure_module.transition_layers = repeats("structure_module/fold_iteration/transition");
  config.structure_module.torsions.blocks =
      repeats("structure_module/fold_iteration/rigid_sidechain/resblock1");
  config.heads.pae = has_prefix(file, fmt::format("{}predicted_aligned_error", kAlphaFoldRoot));
  return config;
}

}  // namespace

Projections alphafold_projections(const TensorFile& file) {
  const std::string fused =
      fmt::format("{}evoformer/evoformer_iteration/triangle_multiplication_outgoing/projection/",
                  kAlphaFoldRoot);
  return has_prefix(file, fused) ? Projections::kFused : Projections::kSeparate;
}

NamedTensors to_alphafold(const NamedTensors& parameters, const ModelConfig& config) {
  return to_arrays(parameters, foreign_names(config, official_projections(config)));
}

NamedTensors from_alphafold(const TensorFile& file, const ModelConfig& config) {
  const NamedTensors shapes = parameter_shapes(config, file.path);
  const ForeignNames names = foreign_names(config, alphafold_projections(file));
  require_shapes(file, to_arrays(shapes, names));
  return join_parts(names, [&](const ForeignName& name) {
    return from_array(file.at(name.alphafold.key), name).tensor;
  });
}

ModelConfig infer_alphafold_config(const TensorFile& file) {
  const auto find = [&](const ForeignName& name, int64_t dimensions) {
    const std::vector<int64_t> any(dimensions + (name.block ? 1 : 0) + (name.split ? 1 : 0), -1);
    return from_array(file.at(name.alphafold.key, any), name);
  };
  return infer_widths(file, find, read_outline(file), alphafold_projections(file));
}

}  // namespace pleat
