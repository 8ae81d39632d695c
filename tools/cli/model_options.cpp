#include "tools/cli/model_options.h"

namespace pleat::cli {
namespace {

struct JobConfig {
  ModelCard& card;
  int64_t seed = 0;
  ExecutionConfig execution;

  void describe(Settings& settings) {
    settings.add("seed", seed, kNotNegative);
    execution.describe(settings);
    card.describe(settings);
  }
};

}  // namespace

void ModelOptions::declare(CLI::App& parser) {
  parser.add_option("--weights", weights_, kWeightsHelp)->required();
  parser.add_option("--recycles", recycles_, "The same as predict.recycles=N")->type_name("N");
  parser.add_option("overrides", overrides_,
                    "key=value settings: seed, device, predict.*, model.*");
}

Predictor ModelOptions::load() const {
  Weights weights = read_weights(weights_);
  JobConfig config{weights.card};
  Settings(config).apply(overrides_);
  if (!recycles_.empty()) {
    Settings(config).apply(std::array{"predict.recycles=" + recycles_});
  }
  const Execution execution = start_execution(config.execution, Job::kInference);
  return {build_model(weights, execution.device), weights.card.predict, execution,
          Seed(config.seed)};
}

}  // namespace pleat::cli
