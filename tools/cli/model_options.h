#pragma once

#include "eval/journal.h"
#include "predict/predictor.h"
#include "tools/cli/commands.h"

namespace pleat::cli {

inline constexpr const char* kWeightsHelp = "A run folder, or a .safetensors, .npz or .pt file";

/// The arguments of the commands that run a stored model.
class ModelOptions {
 public:
  void declare(CLI::App& parser);

  const Path& weights() const { return weights_; }
  const std::vector<std::string>& overrides() const { return overrides_; }

  /// Reads the data as a model of this config needs them, and returns their components.
  using DataReader = std::function<bio::Components::Wanted(const ModelConfig&)>;

  /// The stored model, with the overrides applied to the config that came with it. An atom encoder
  /// gets the data's components. `provenance`, if given, gains all that decides the predictions.
  Predictor load(const DataReader& read_data = {}, Provenance* provenance = nullptr) const;

 private:
  Path weights_;
  std::string recycles_;
  std::vector<std::string> overrides_;
};

}  // namespace pleat::cli
