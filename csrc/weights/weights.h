#pragma once

#include "data/features.h"
#include "model/alphafold.h"
#include "weights/named_tensors.h"

namespace pleat {

/// How a model is run on a whole chain. The defaults are those of AlphaFold's model_1.
struct PredictConfig {
  int64_t recycles = 3;
  double recycle_tolerance = 0;  ///< Å: see Recycling
  FeatureConfig features{.msa_rows = 508, .extra_rows = 5120};
  int64_t samples = 5;  ///< Of the diffusion head, for each seed
  SamplerConfig sampler;

  void describe(Settings& settings) {
    settings.add("recycles", recycles, {0, 1000});
    settings.add("recycle_tolerance", recycle_tolerance);
    features.describe(settings);
    settings.add("samples", samples, {1, 1000});
    settings.add("sampler", sampler);
  }
};

/// All that a weights file says about its model, besides the parameters.
struct ModelCard {
  ModelConfig model;
  PredictConfig predict;

  void describe(Settings& settings) {
    settings.add("model", model);
    settings.add("predict", predict);
  }
};

struct Weights {
  ModelCard card;
  TensorFile parameters;  ///< Under the model's own names
};

/// A checkpoint is a weights file that also has tensors whose names start with this.
inline constexpr std::string_view kTrainerPrefix = "trainer/";

/// A checkpoint has both the moving average of the weights and the optimiser's own.
enum class WeightsSet { kAveraged, kRaw };

/// Whether `path` is a folder, or has the extension of a weights file.
bool names_weights(const Path& path);

/// Reads a run folder's newest whole checkpoint, a .safetensors file of Pleat's, AlphaFold's .npz,
/// or OpenFold's .pt or .ckpt. A file with one set of weights counts as averaged.
Weights read_weights(const Path& path, WeightsSet set = WeightsSet::kAveraged);

enum class WeightsFormat { kSafetensors, kAlphaFold, kOpenFold };

/// The weights as a file at `path`, ready to be written. The format must have a place for each.
TensorFile to_file(const Weights& weights, WeightsFormat format, const Path& path);

/// Copies the file's tensors into `module`. Names and shapes must agree, and values be finite.
void load_parameters(torch::nn::Module& module, const TensorFile& file);

AlphaFold build_model(const Weights& weights, torch::Device device);

NamedTensors parameters_of(const torch::nn::Module& module);

}  // namespace pleat
