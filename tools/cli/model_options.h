#pragma once

#include "data/dataset.h"
#include "predict/predictor.h"
#include "tools/cli/commands.h"

namespace pleat::cli {

inline constexpr const char* kWeightsHelp = "A run folder, or a .safetensors, .npz or .pt file";

/// The arguments of the commands that run a stored model.
class ModelOptions {
 public:
  void declare(CLI::App& parser);

  /// The stored model, with the overrides applied to the config that came with it. `chains`, which
  /// it is to predict, are prepared too.
  Predictor load(const Dataset& chains = {}) const;

 private:
  Path weights_;
  std::string recycles_;
  std::vector<std::string> overrides_;
};

}  // namespace pleat::cli
