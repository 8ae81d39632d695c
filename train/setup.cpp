#include "train/setup.h"

#include <fmt/ranges.h>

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

/// Heads that the weights lack or have in another shape keep their random start, as does what
/// train.reinitialize chooses. Parts that the model lacks are left out.
void load_initial_weights(AlphaFold& model, const RunConfig& config) {
  Weights weights = read_weights(config.train.initial_weights);
  NamedTensors& given = weights.parameters.tensors;
  const auto chosen = select_parameters(*model, config.train.reinitialize, "train.reinitialize");
  std::set<std::string> parts;
  std::set<std::string> fresh;
  for (const auto& [name, parameter] : parameters_of(*model)) {
    parts.insert(part_of(name));
    const bool fits = given.contains(name) && given[name].sizes() == parameter.sizes();
    if (chosen.contains(name) || (name.starts_with("heads.") && !fits)) {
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

RunConfig read_run_config(const Path& file, std::span<const std::string> overrides,
                          const Path& run) {
  const auto read_over = [&](const ModelCard& card) {
    RunConfig config{.card = card};
    Settings(config).read(file);
    Settings(config).apply(overrides);
    return config;
  };
  RunConfig config = read_over({});
  if (config.train.initial_weights.empty()) {
    return config;
  }
  const std::optional<RunConfig> earlier =  // Once a run is under way, the weights may be gone.
      list_checkpoints(run).empty() ? std::nullopt : RunFolder::read_config(run);
  return read_over(earlier ? earlier->card : read_weights(config.train.initial_weights).card);
}

AlphaFold initial_model(const RunConfig& config, bool will_be_restored, torch::Device device) {
  AlphaFold model(config.card.model);
  if (!will_be_restored) {
    initialize(*model, Seed(config.seed).at("weights"));
    if (config.train.initialization == "covariance") {
      start_from_covariance(model, config.card.model.extra_msa, Seed(config.seed).at("covariance"));
    }
    if (!config.train.initial_weights.empty()) {
      load_initial_weights(model, config);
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
