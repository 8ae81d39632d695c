#include "weights/alphafold_format.h"

#include "base/error.h"
#include "weights/foreign_shapes.h"
#include "weights/name_prefixes.h"
#include "weights/parameter_shapes.h"

namespace pleat {
namespace {

Tensor to_array_layout(const Tensor& parameter, const ForeignName& name) {
  return name.split ? parameter.t().unflatten(name.split->dim, {name.split->size, -1})
                    : parameter.t();
}

ForeignParameter from_array(const Tensor& array, const ForeignName& name) {
  const Tensor part = name.block ? array[*name.block] : array;
  if (!name.split) {
    return {name.alphafold, part.t()};
  }
  const int64_t dim = name.split->dim;
  return {name.alphafold, part.flatten(dim, dim + 1).t(), part.size(dim)};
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
  if (has("evoformer/~_relative_encoding/position_activations")) {
    fail("{}: these are AlphaFold-Multimer weights; Pleat runs the monomer model", file.path);
  }
  ModelConfig config;
  config.templates.enabled = has_prefix(file, fmt::format("{}evoformer/template_", kAlphaFoldRoot));
  if (config.templates.enabled) {
    config.templates.pair_stack.blocks = blocks(
        "template_embedding/single_template_embedding/template_pair_stack/__layer_stack_no_state");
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

NamedTensors to_alphafold(const NamedTensors& parameters, const ModelConfig& config) {
  const ForeignNames names = foreign_names(config);
  NamedTensors arrays;
  std::map<std::string, std::vector<Tensor>> stacks;
  for (const auto& [our_name, parameter] : parameters) {
    const ForeignName& name = names.at(our_name);
    if (name.block) {
      std::vector<Tensor>& blocks = stacks[name.alphafold];
      blocks.resize(std::max<size_t>(blocks.size(), *name.block + 1));
      blocks[*name.block] = to_array_layout(parameter, name);
    } else {
      arrays[name.alphafold] = to_array_layout(parameter, name).contiguous();
    }
  }
  for (const auto& [key, blocks] : stacks) {
    arrays[key] = torch::stack(blocks);
  }
  return arrays;
}

NamedTensors from_alphafold(const TensorFile& file, const ModelConfig& config) {
  require_shapes(file, to_alphafold(parameter_shapes(config, file.path), config));
  NamedTensors parameters;
  for (const auto& [our_name, name] : foreign_names(config)) {
    parameters[our_name] = from_array(file.at(name.alphafold), name).tensor;
  }
  return parameters;
}

ModelConfig infer_alphafold_config(const TensorFile& file) {
  const auto find = [&](const ForeignName& name, int64_t dimensions) {
    const std::vector<int64_t> any(dimensions + (name.block ? 1 : 0) + (name.split ? 1 : 0), -1);
    return from_array(file.at(name.alphafold, any), name);
  };
  return infer_widths(file, find, read_outline(file));
}

}  // namespace pleat
