#include "weights/weights.h"

#include "base/text.h"
#include "weights/alphafold_format.h"
#include "weights/checkpoints.h"
#include "weights/format_version.h"
#include "weights/name_prefixes.h"
#include "weights/npz.h"
#include "weights/openfold_format.h"
#include "weights/parameter_shapes.h"
#include "weights/torch_file.h"

namespace pleat {
namespace {

constexpr const char* kCardKey = "pleat_config";
constexpr std::string_view kRawPrefix = "trainer/weights/";

const std::map<std::string, WeightsFormat> kExtensions{
    {".safetensors", WeightsFormat::kSafetensors},
    {".npz", WeightsFormat::kAlphaFold},
    {".pt", WeightsFormat::kOpenFold},
    {".pth", WeightsFormat::kOpenFold},
    {".ckpt", WeightsFormat::kOpenFold}};

/// Nothing if Pleat did not write the file.
std::optional<ModelCard> stored_card(const TensorFile& file) {
  require_known_version(file);
  if (!file.metadata.contains(kVersionKey) || !file.metadata.contains(kCardKey)) {
    return std::nullopt;
  }
  ModelCard card;
  Settings(card).parse(file.metadata.at(kCardKey), file.path.string());
  return card;
}

PredictConfig official_multimer_prediction(Projections projections) {
  const bool is_version_3 = projections == Projections::kFused;
  return {
      .recycles = 20,
      .recycle_tolerance = 0.5,
      .features = {.msa_rows = is_version_3 ? 508 : 252, .extra_rows = is_version_3 ? 2048 : 1152}};
}

/// Official models that read fewer extra rows than the others of their shapes. Only the names that
/// DeepMind gave their files tell them apart.
const std::map<std::string, int64_t> kFewerExtraRows{{"params_model_2", 1024},
                                                     {"params_model_5", 1024},
                                                     {"params_model_2_ptm", 1024},
                                                     {"params_model_5_ptm", 1024},
                                                     {"params_model_4_multimer_v3", 1152},
                                                     {"params_model_5_multimer_v3", 1152}};

ModelCard official_card(const Path& path, const ModelConfig& model, Projections projections) {
  ModelCard card{model,
                 model.multimer ? official_multimer_prediction(projections) : PredictConfig{}};
  if (!model.templates.enabled) {  // The official models give these rows to sequences.
    card.predict.features.msa_rows += std::exchange(card.predict.features.templates, 0);
  }
  if (const auto fewer = kFewerExtraRows.find(format_stem(path)); fewer != kFewerExtraRows.end()) {
    card.predict.features.extra_rows = fewer->second;
  }
  return card;
}

[[noreturn]] void refuse_raw(const Path& path) {
  fail("{}: has no raw weights, which only a training checkpoint holds", path);
}

Weights read_alphafold(const Path& path, WeightsSet set) {
  if (set == WeightsSet::kRaw) {
    refuse_raw(path);
  }
  const TensorFile file = read_npz(path);
  const std::optional<ModelCard> stored = stored_card(file);
  const ModelCard card =
      stored ? *stored
             : official_card(path, infer_alphafold_config(file), alphafold_projections(file));
  return {card, {path, from_alphafold(file, card.model)}};
}

Weights read_openfold(const Path& path, WeightsSet set) {
  const std::optional<TensorFile> file = openfold_state_dict(read_torch_file(path), set);
  if (!file) {
    refuse_raw(path);
  }
  const std::optional<ModelCard> stored = stored_card(*file);
  const ModelCard card =
      stored ? *stored
             : official_card(path, infer_openfold_config(*file), openfold_projections(*file));
  return {card, {path, from_openfold(*file, card.model)}};
}

/// DeepSpeed's checkpoint is a folder, whose file `latest` names the inner one that has the model.
std::optional<Path> deepspeed_model(const Path& folder) {
  const Path latest = folder / "latest";
  const Path inner =
      std::filesystem::is_regular_file(latest) ? folder / trim(read_text(latest)) : folder;
  const Path file = inner / "mp_rank_00_model_states.pt";
  return std::filesystem::exists(file) ? std::optional(file) : std::nullopt;
}

/// A run folder or a safetensors file.
Weights read_own(const Path& path, WeightsSet set) {
  const std::string_view prefix = set == WeightsSet::kRaw ? kRawPrefix : "";
  const auto is_wanted = [&](std::string_view name) {
    return name.starts_with(prefix) && !name.substr(prefix.size()).starts_with(kTrainerPrefix);
  };
  const std::optional<TensorFile> file = std::filesystem::is_directory(path)
                                             ? read_newest_checkpoint(path, is_wanted)
                                             : read_safetensors(path, is_wanted);
  if (!file) {
    fail("{}: has no checkpoint in a folder checkpoints/; name a run's own folder, or a file",
         path);
  }
  const std::optional<ModelCard> card = stored_card(*file);
  if (!card) {
    fail("{}: not written by Pleat: it has no model config", file->path);
  }
  if (set == WeightsSet::kRaw && file->tensors.empty()) {
    refuse_raw(file->path);
  }
  return {*card, under_prefix(*file, prefix)};
}

}  // namespace

bool names_weights(const Path& path) {
  return std::filesystem::is_directory(path) || kExtensions.contains(format_extension(path));
}

Weights read_weights(const Path& path, WeightsSet set) {
  if (std::filesystem::is_directory(path)) {
    const std::optional<Path> model = deepspeed_model(path);
    return model ? read_openfold(*model, set) : read_own(path, set);
  }
  require_file(path);
  const auto format = kExtensions.find(format_extension(path));
  if (format == kExtensions.end()) {
    fail("{}: weights must be a run folder, or a .safetensors, .npz, .pt or .ckpt file", path);
  }
  if (format->second == WeightsFormat::kSafetensors) {
    return read_own(path, set);
  }
  return format->second == WeightsFormat::kAlphaFold ? read_alphafold(path, set)
                                                     : read_openfold(path, set);
}

TensorFile to_file(const Weights& weights, WeightsFormat format, const Path& path) {
  ModelCard card = weights.card;
  TensorFile file{
      path,
      weights.parameters.tensors,
      {{kVersionKey, fmt::to_string(kFormatVersion)}, {kCardKey, Settings(card).yaml()}}};
  if (format == WeightsFormat::kAlphaFold) {
    file.tensors = to_alphafold(file.tensors, card.model);
  } else if (format == WeightsFormat::kOpenFold) {
    file.tensors = to_openfold(file.tensors, card.model);
  }
  return file;
}

void load_parameters(torch::nn::Module& module, const TensorFile& file) {
  const NamedTensors parameters = parameters_of(module);
  require_shapes(file, parameters);
  for (const auto& [name, parameter] : parameters) {
    parameter.copy_(file.at(name));
    if (!std::isfinite(parameter.sum().item<float>())) {
      fail("{}: the tensor {} holds values that are not finite", file.path, name);
    }
  }
}

AlphaFold build_model(const Weights& weights, torch::Device device) {
  require_shapes(weights.parameters, parameter_shapes(weights.card.model, weights.parameters.path));
  AlphaFold model(weights.card.model);
  load_parameters(*model, weights.parameters);
  model->to(device);
  return model;
}

NamedTensors parameters_of(const torch::nn::Module& module) {
  NamedTensors parameters;
  for (const auto& item : module.named_parameters()) {
    parameters[item.key()] = item.value().detach();
  }
  return parameters;
}

}  // namespace pleat
