#include "train/setup.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/log.h"
#include "train/covariance_start.h"
#include "train/run_folder.h"
#include "train/selection.h"
#include "weights/checkpoints.h"

namespace pleat {
namespace {

/// "heads.pae" for a head's tensors, and else the name of the model's part.
std::string part_of(const std::string& name) {
  return name.substr(0, name.find('.', name.starts_with("heads.") ? name.find('.') + 1 : 0));
}

/// The parts that a model may gain on top of another's trunk.
constexpr std::array kOptionalParts{"atom_encoder", "bond_embedder", "confidence", "diffusion",
                                    "structure_module"};

/// The input embedder of a model with the atom encoder or the diffusion head reads more features
/// after the residue's type. Zeros for those leave the trunk as the weights have it.
void make_room_for_atoms(Weights& weights, const AlphaFold& model) {
  const AtomEncoderConfig& encoder = weights.card.model.atom_encoder;
  if (!model->atom_encoder || weights.card.model.diffuses()) {
    return;
  }
  const int64_t pooled = encoder.enabled ? encoder.token_channels : 0;
  const NamedTensors own = parameters_of(*model);
  for (const char* layer : {"target", "left", "right"}) {
    const std::string name = fmt::format("input_embedder.{}.weight", layer);
    const Tensor given = weights.parameters.at(name, {-1, -1});
    const int64_t types = given.size(1) - pooled;
    const int64_t more = std::max<int64_t>(own.at(name).size(1) - given.size(1), 0);
    weights.parameters.tensors[name] = torch::cat(
        {given.slice(1, 0, types), given.new_zeros({given.size(0), more}), given.slice(1, types)},
        1);
  }
}

/// Heads that the weights lack or have in another shape keep their random start, as do optional
/// parts that they lack and what train.reinitialize chooses. Parts that the model lacks are left
/// out.
void load_initial_weights(AlphaFold& model, Weights weights, const RunConfig& config) {
  if (weights.card.model.multimer == config.card.model.multimer) {
    make_room_for_atoms(weights, model);
  } else if (config.train.reinitialize.empty()) {
    fail("{}: these weights have model.multimer={}, and the layers of the other kind differ",
         config.train.initial_weights, weights.card.model.multimer);
  }
  NamedTensors& given = weights.parameters.tensors;
  const auto chosen = select_parameters(*model, config.train.reinitialize, "train.reinitialize");
  std::set<std::string> lacking(kOptionalParts.begin(), kOptionalParts.end());
  for (const auto& [name, tensor] : given) {
    lacking.erase(part_of(name));
  }
  std::set<std::string> parts;
  std::set<std::string> fresh;
  for (const auto& [name, parameter] : parameters_of(*model)) {
    parts.insert(part_of(name));
    const bool fits = given.contains(name) && given[name].sizes() == parameter.sizes();
    if (chosen.contains(name) || lacking.contains(part_of(name)) ||
        (name.starts_with("heads.") && !fits)) {
      given[name] = parameter.clone();
      fresh.insert(part_of(name));
    }
  }
  std::set<std::string> dropped;
  std::erase_if(given, [&](const auto& entry) {
    const std::string part = part_of(entry.first);
    return !parts.contains(part) && (dropped.insert(part), true);
  });
  load_parameters(*model, weights.parameters);

  if (!fresh.empty()) {
    note("starting from random weights in {}", fmt::join(fresh, ", "));
  }
  if (!dropped.empty()) {
    note("this model has no place for the initial weights of {}", fmt::join(dropped, ", "));
  }
  ModelConfig own = config.card.model;
  for (const std::string& key : Settings(own).differences(Settings(weights.card.model))) {
    note("model.{} differs from that of the initial weights", key);
  }
}

}  // namespace

RunSetup read_setup(const Path& file, std::span<const std::string> overrides, const Path& run) {
  const auto read_over = [&](const ModelCard& card) {
    RunConfig config{.card = card};
    Settings(config).read(file);
    Settings(config).apply(overrides);
    return config;
  };
  RunConfig config = read_over({});
  if (config.train.initial_weights.empty()) {
    return {std::move(config)};
  }
  const std::optional<RunConfig> earlier =  // Once a run is under way, the weights may be gone.
      list_checkpoints(run).empty() ? std::nullopt : RunFolder::read_config(run);
  if (earlier) {
    return {read_over(earlier->card)};
  }
  Weights weights = read_weights(config.train.initial_weights);
  return {read_over(weights.card), std::move(weights)};
}

AlphaFold initial_model(const RunConfig& config, std::optional<Weights> given,
                        bool will_be_restored, torch::Device device) {
  AlphaFold model(config.card.model);
  if (!will_be_restored) {
    initialize(*model, Seed(config.seed).at("weights"));
    if (config.train.initialization == "covariance") {
      start_from_covariance(model, Seed(config.seed).at("covariance"));
    }
    if (!config.train.initial_weights.empty()) {
      load_initial_weights(model, std::move(given.value()), config);
    }
  }
  // Where an alignment has no extra rows, these biases are divided by an epsilon of 0.001. Left
  // free, each of Adam's steps would move the pair representation a thousand times too far.
  for (const EvoformerBlock& block : model->extra_msa->stack->blocks) {
    block->outer_product_mean->named_parameters()["output.bias"].requires_grad_(false);
  }
  model->to(device);
  return model;
}

}  // namespace pleat
