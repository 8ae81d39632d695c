#include "weights/weights.h"

#include "base/error.h"
#include "weights/alphafold_format.h"
#include "weights/checkpoints.h"
#include "weights/format_version.h"
#include "weights/npz.h"
#include "weights/safetensors.h"

namespace pleat {
namespace {

constexpr const char* kCardKey = "pleat_config";

/// Nothing if Pleat did not write the file.
std::optional<ModelCard> stored_card(const TensorFile& file) {
  if (!file.metadata.contains(kVersionKey) || !file.metadata.contains(kCardKey)) {
    return std::nullopt;
  }
  require_known_version(file);
  ModelCard card;
  Settings(card).parse(file.metadata.at(kCardKey), file.path.string());
  return card;
}

ModelCard inferred_card(const TensorFile& file) {
  ModelCard card{.model = infer_alphafold_config(file)};
  if (!card.model.templates.enabled) {  // The official models give these rows to sequences.
    card.predict.features.msa_rows += std::exchange(card.predict.features.templates, 0);
  }
  return card;
}

Weights read_alphafold(const Path& path) {
  const TensorFile file = read_npz(path);
  const std::optional<ModelCard> stored = stored_card(file);
  const ModelCard card = stored ? *stored : inferred_card(file);
  return {card, {path, from_alphafold(file, card.model)}};
}

bool is_parameter(std::string_view name) { return !name.starts_with(kTrainerPrefix); }

Weights from_own(TensorFile file) {
  const std::optional<ModelCard> card = stored_card(file);
  if (!card) {
    fail("{}: not written by Pleat: it has no model config", file.path);
  }
  return {*card, std::move(file)};
}

}  // namespace

Weights read_weights(const Path& path) {
  if (std::filesystem::is_directory(path)) {
    std::optional<TensorFile> checkpoint = read_newest_checkpoint(path, is_parameter);
    if (!checkpoint) {
      fail("{}: this folder has no checkpoint", path);
    }
    return from_own(std::move(*checkpoint));
  }
  require_file(path);
  const std::string extension = format_extension(path);
  if (extension != ".npz" && extension != ".safetensors") {
    fail("{}: weights must be a run folder, a .safetensors file or an .npz file", path);
  }
  return extension == ".npz" ? read_alphafold(path)
                             : from_own(read_safetensors(path, is_parameter));
}

TensorFile to_file(const Weights& weights, WeightsFormat format, const Path& path) {
  ModelCard card = weights.card;
  if (format == WeightsFormat::kAlphaFold && card.model.atom_encoder.enabled) {
    fail(
        "{}: AlphaFold 2's format has no place for this model's atom encoder "
        "(model.atom_encoder.enabled); use --format safetensors",
        path);
  }
  const NamedTensors& tensors = weights.parameters.tensors;
  return {path,
          format == WeightsFormat::kAlphaFold ? to_alphafold(tensors, card.model) : tensors,
          {{kVersionKey, fmt::to_string(kFormatVersion)}, {kCardKey, Settings(card).yaml()}}};
}

void load_parameters(torch::nn::Module& module, const TensorFile& file) {
  const NamedTensors parameters = parameters_of(module);
  for (const auto& [name, parameter] : parameters) {
    parameter.copy_(file.at(name, parameter.sizes()));
    if (!std::isfinite(parameter.sum().item<float>())) {
      fail("{}: the tensor {} holds values that are not finite", file.path, name);
    }
  }
  for (const auto& [name, tensor] : file.tensors) {
    if (!parameters.contains(name)) {
      fail("{}: the tensor {} has no place in this model", file.path, name);
    }
  }
}

AlphaFold build_model(const Weights& weights, torch::Device device) {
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
