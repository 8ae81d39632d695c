#pragma once

#include "predict/predictor.h"
#include "predict/provenance.h"
#include "tools/cli/commands.h"

namespace pleat::cli {

inline constexpr const char* kWeightsHelp = "A run folder, or a .safetensors, .npz or .pt file";
inline constexpr const char* kRecyclesHelp = "The same as predict.recycles=N";

/// Reads the data as a model of this config needs them, and returns their components.
using DataReader = std::function<bio::Components::Wanted(const ModelConfig&)>;

struct LoadedModel {
  Predictor predictor;
  Path dictionary;  ///< data.components, or the run's own
};

/// The stored model, with the overrides applied to the config that came with it. An atom encoder
/// gets the data's components. `provenance`, if given, gains all that decides the predictions.
LoadedModel load_model(const Path& file, std::span<const std::string> overrides,
                       const DataReader& read_data, Provenance* provenance);

/// The arguments of a command that runs one stored model.
class ModelOptions {
 public:
  void declare(CLI::App& parser);

  const Path& weights() const { return weights_; }
  const std::vector<std::string>& overrides() const { return overrides_; }

  /// As load_model.
  Predictor load(const DataReader& read_data = {}, Provenance* provenance = nullptr) const;

 private:
  Path weights_;
  std::string recycles_;
  std::vector<std::string> overrides_;
};

}  // namespace pleat::cli
