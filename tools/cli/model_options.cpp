#include "tools/cli/model_options.h"

#include <yaml-cpp/yaml.h>

#include "base/error.h"
#include "predict/digest.h"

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

/// The data.components of the run in `folder`, if it is still there. No other key is read, so a run
/// opens whatever version of Pleat wrote its config.
Path dictionary_of_run(const Path& folder) {
  const Path file = folder / "config.yaml";
  if (!std::filesystem::exists(file)) {
    return {};
  }
  try {
    YAML::Node config = YAML::Load(read_text(file));
    const Path dictionary = folder / config["data"]["components"].as<std::string>("");
    return std::filesystem::is_regular_file(dictionary) ? dictionary : Path();
  } catch (const YAML::Exception& error) {
    fail("{}:{}: not valid YAML: {}", file, error.mark.line + 1, error.msg);
  }
}

void record(Provenance& provenance, JobConfig& config, const torch::nn::Module& model) {
  for (const auto& [key, value] : Settings(config).values()) {
    provenance[key] = value;
  }
  for (const char* key : {"device", "kernels", "threads", "deterministic"}) {
    provenance.erase(key);  // These change results by rounding alone.
  }
  if (std::filesystem::is_regular_file(config.components)) {
    provenance["data.components"] =
        fmt::format("{:016x}", Digest().add_file(config.components).value());
  }
  Digest digest;
  for (const auto& [name, tensor] : parameters_of(model)) {
    digest.add(name).add(bytes_of(tensor.cpu().contiguous()));
  }
  provenance[kWeightsKey] = fmt::format("{:016x}", digest.value());
}

}  // namespace

void ModelOptions::declare(CLI::App& parser) {
  parser.add_option("--weights", weights_, kWeightsHelp)->required();
  parser.add_option("--recycles", recycles_, kRecyclesHelp)->type_name("N");
  parser.add_option(
      "overrides", overrides_,
      "key=value settings: seed, device, threads, predict.*, model.*, data.components");
}

Predictor ModelOptions::load(const DataReader& read_data, Provenance* provenance) const {
  std::vector<std::string> settings = overrides_;
  if (!recycles_.empty()) {
    settings.push_back("predict.recycles=" + recycles_);
  }
  return load_model(weights_, settings, read_data, provenance).predictor;
}

LoadedModel load_model(const Path& file, std::span<const std::string> overrides,
                       const DataReader& read_data, Provenance* provenance) {
  Weights weights = read_weights(file);
  JobConfig config{.card = weights.card, .components = dictionary_of_run(file)};
  Settings(config).apply(overrides);
  const Execution execution = start_execution(config.execution, Job::kInference);
  const AlphaFold model = build_model(weights, execution.device);
  if (provenance != nullptr) {
    record(*provenance, config, *model);
  }
  const auto components = read_data ? read_data(weights.card.model) : bio::Components::Wanted();
  return {
      {model, weights.card.predict, execution, Seed(config.seed),
       model->atom_encoder ? bio::Components(config.components, components) : bio::Components()},
      config.components};
}

}  // namespace pleat::cli
