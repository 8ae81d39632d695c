#include "train/setup.h"

#include "base/log.h"
#include "weights/checkpoints.h"

namespace pleat {
namespace {

void load_initial_weights(AlphaFold& model, const RunConfig& config) {
  Weights weights = read_weights(config.train.initial_weights);
  ModelCard card = config.card;
  if (!weights.card.model.heads.pae) {  // AlphaFold's pTM models gain this head in fine-tuning.
    for (const auto& [name, parameter] : parameters_of(*model)) {
      if (name.starts_with("heads.pae.")) {
        weights.parameters.tensors[name] = parameter.clone();
      }
    }
  }
  load_parameters(*model, weights.parameters);
  for (const std::string& key : Settings(card.model).differences(Settings(weights.card.model))) {
    note("model.{} differs from that of the initial weights", key);
  }
}

}  // namespace

AlphaFold initial_model(const RunConfig& config, const Path& run, torch::Device device) {
  AlphaFold model(config.card.model);
  if (list_checkpoints(run).empty()) {
    if (config.train.initial_weights.empty()) {
      initialize(*model, Seed(config.seed).at("weights"));
    } else {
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
