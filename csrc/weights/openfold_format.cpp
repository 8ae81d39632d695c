#include "weights/openfold_format.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "weights/foreign_grouping.h"
#include "weights/foreign_shapes.h"
#include "weights/name_prefixes.h"
#include "weights/parameter_shapes.h"
#include "weights/peer_config.h"

namespace pleat {
namespace {

/// What OpenFold called a tensor before it gained the multimer model.
std::string older_name(std::string name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kChanges{{
      {"template_embedder.", ""},
      {"template_single_embedder.", "template_angle_embedder."},
      {".pair_stack.", ".core."},
      {".msa_transition.", ".core.msa_transition."},
      {".outer_product_mean.", ".core.outer_product_mean."},
      {"_points.linear.", "_points."},
  }};
  for (const auto& [now, then] : kChanges) {
    if (const size_t at = name.find(now); at != std::string::npos) {
      name.replace(at, now.size(), then);
    }
  }
  return name;
}

/// A name, or the start of names, as the file spells it or ought to.
std::string as_in(const TensorFile& file, const std::string& name) {
  const std::string older = older_name(name);
  const bool is_old = has_prefix(file, "evoformer.blocks.0.core.") && !has_prefix(file, name);
  return is_old || has_prefix(file, older) ? older : name;
}

/// The value of a dotted key in the config that Lightning stores in a training checkpoint.
std::optional<std::string> stored_setting(const TensorFile& file, std::string_view key) {
  const auto found = file.metadata.find(
      fmt::format("hyper_parameters/config/_fields/{}", fmt::join(split(key, '.'), "/_fields/")));
  return found == file.metadata.end() ? std::nullopt : std::optional(found->second);
}

/// The stored settings, the optional parts and the numbers of blocks.
ModelConfig read_outline(const TensorFile& file) {
  const auto has = [&](const std::string& prefix) { return has_prefix(file, as_in(file, prefix)); };
  const auto length = [&](std::string_view list) {
    int64_t count = 1;
    while (has(fmt::format("{}.{}.", list, count))) {
      ++count;
    }
    return count;
  };
  if (has("input_embedder.linear_preemb_m.")) {
    fail("{}: these are SoloSeq weights, whose ESM embeddings Pleat does not read", file.path);
  }
  ModelCard card{.model = official_model(has("structure_module.ipa.linear_k_points."))};
  for (const auto& [our_key, their_key] : openfold_keys()) {
    if (const auto value = stored_setting(file, their_key);
        value && our_key.starts_with("model.")) {
      Settings(card).parse(fmt::format("{}: {}", our_key, *value), file.path.string());
    }
  }
  ModelConfig& config = card.model;
  config.templates.enabled = has_prefix(file, "template_");
  if (config.templates.enabled) {
    config.templates.pair_stack.blocks = length("template_embedder.template_pair_stack.blocks");
  }
  config.extra_msa.blocks = length("extra_msa_stack.blocks");
  config.evoformer.blocks = length("evoformer.blocks");
  config.structure_module.torsions.blocks = length("structure_module.angle_resnet.layers");
  config.heads.pae = has("aux_heads.tm.");
  return config;
}

NamedTensors to_state_dict(const NamedTensors& parameters, const ForeignNames& names) {
  NamedTensors state;
  for (const auto& [name, tensor] : group_as_in(&ForeignName::openfold, parameters, names)) {
    state[name.openfold.key] = tensor;
  }
  return state;
}

}  // namespace

Projections openfold_projections(const TensorFile& file) {
  return has_prefix(file, as_in(file, "evoformer.blocks.0.pair_stack.tri_mul_out.linear_ab_p."))
             ? Projections::kFused
             : Projections::kSeparate;
}

std::optional<TensorFile> openfold_state_dict(const TensorFile& saved, WeightsSet set) {
  constexpr std::string_view kLandmark = "structure_module.";
  std::optional<std::string> averaged;  // The prefixes of the two
  std::optional<std::string> other;
  for (const auto& [name, tensor] : saved.tensors) {
    if (const size_t at = name.find(kLandmark); at != std::string::npos) {
      std::optional<std::string>& prefix = name.starts_with("ema/") ? averaged : other;
      if (prefix && *prefix != name.substr(0, at)) {
        fail("{}: holds several models, under '{}' and '{}'; save one state dict alone", saved.path,
             *prefix, name.substr(0, at));
      }
      prefix = name.substr(0, at);
    }
  }
  if (!averaged && !other) {
    fail("{}: holds no state dict of OpenFold: no tensor is named {}*", saved.path, kLandmark);
  }
  if (set == WeightsSet::kAveraged) {
    return under_prefix(saved, averaged ? *averaged : other.value());
  }
  const bool is_checkpoint = other && other->contains('/');
  return is_checkpoint ? std::optional(under_prefix(saved, *other)) : std::nullopt;
}

NamedTensors to_openfold(const NamedTensors& parameters, const ModelConfig& config) {
  return to_state_dict(parameters, foreign_names(config, official_projections(config)));
}

NamedTensors from_openfold(const TensorFile& file, const ModelConfig& config) {
  const NamedTensors shapes = parameter_shapes(config, file.path);
  const ForeignNames names = foreign_names(config, openfold_projections(file));
  NamedTensors expected;
  for (const auto& [name, shape] : to_state_dict(shapes, names)) {
    expected[as_in(file, name)] = shape;
  }
  require_shapes(file, expected);
  return join_parts(names, [&](const ForeignName& name) {
    return unfuse(file.at(as_in(file, name.openfold.key)), name.openfold);
  });
}

ModelConfig infer_openfold_config(const TensorFile& file) {
  const auto find = [&](const ForeignName& name, int64_t dimensions) {
    const std::string stored = as_in(file, name.openfold.key);
    const Tensor& tensor = file.at(stored, std::vector<int64_t>(dimensions, -1));
    return ForeignParameter{stored, unfuse(tensor, name.openfold)};
  };
  const ModelConfig outline = read_outline(file);
  const ModelConfig config = infer_widths(file, find, outline, openfold_projections(file));
  const TemplateConfig& templates = config.templates;
  if (templates.pointwise_heads != outline.templates.pointwise_heads ||
      templates.pointwise_head_channels != outline.templates.pointwise_head_channels) {
    note("{}: shapes do not reveal model.templates.pointwise_heads; taking {} heads of {} channels",
         file.path, templates.pointwise_heads, templates.pointwise_head_channels);
  }
  return config;
}

}  // namespace pleat
