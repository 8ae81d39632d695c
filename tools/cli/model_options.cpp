#include "tools/cli/model_options.h"

#include "train/run_folder.h"

namespace pleat::cli {
namespace {

struct JobConfig {
  ModelCard& card;
  int64_t seed = 0;
  ExecutionConfig execution;
  Path components;

  void describe(Settings& settings) {
    settings.add("seed", seed, kNotNegative);
    execution.describe(settings);
    settings.add("data.components", components);
    card.describe(settings);
  }
};

}  // namespace

void ModelOptions::declare(CLI::App& parser) {
  parser.add_option("--weights", weights_, kWeightsHelp)->required();
  parser.add_option("--recycles", recycles_, "The same as predict.recycles=N")->type_name("N");
  parser.add_option("overrides", overrides_,
                    "key=value settings: seed, device, predict.*, model.*, data.components");
}

Predictor ModelOptions::load(const Dataset& chains) const {
  Weights weights = read_weights(weights_);
  JobConfig config{weights.card};
  if (const auto run = RunFolder::read_config(weights_);
      run && std::filesystem::exists(run->data.components)) {
    config.components = run->data.components;
  }
  Settings(config).apply(overrides_);
  if (!recycles_.empty()) {
    Settings(config).apply(std::array{"predict.recycles=" + recycles_});
  }
  const Execution execution = start_execution(config.execution, Job::kInference);
  const AlphaFold model = build_model(weights, execution.device);
  const bio::Components::Wanted wanted = prepare(chains).components;
  return {model, weights.card.predict, execution, Seed(config.seed),
          model->atom_encoder ? bio::Components(config.components, wanted) : bio::Components()};
}

}  // namespace pleat::cli
