#include "weights/export.h"

#include "base/error.h"
#include "base/log.h"
#include "weights/npz.h"
#include "weights/peer_config.h"
#include "weights/safetensors.h"
#include "weights/torch_file.h"

namespace pleat {
namespace {

TensorFile checked_file(Weights weights, WeightsFormat format, torch::Dtype dtype,
                        const Path& path) {
  weights.parameters.tensors = parameters_of(*build_model(weights, torch::kCPU));
  for (auto& [name, tensor] : weights.parameters.tensors) {
    tensor = tensor.to(dtype);
  }
  return to_file(weights, format, path);
}

void require_known(const PeerConfig& config, std::string_view peer, const Path& path) {
  if (!config.unknown.empty()) {
    fail("{}: {}'s code cannot run this model's {}; use --format safetensors", path, peer,
         config.unknown);
  }
}

Path config_beside(const Path& weights) { return weights.string() + ".json"; }

void write_beside(const Path& weights, const PeerConfig& config, std::string_view peer) {
  const Path path = config_beside(weights);
  write_file(path, config.json);
  note("{} has the settings that make {}'s preset {} this model", path, peer, config.preset);
}

void export_alphafold(const Weights& weights, torch::Dtype dtype, const Path& path) {
  if (dtype != torch::kFloat32) {
    fail("{}: NumPy has no bfloat16, so AlphaFold's format is float32 only", path);
  }
  const PeerConfig config = alphafold_config(weights.card);
  require_known(config, "AlphaFold", path);
  write_npz(checked_file(weights, WeightsFormat::kAlphaFold, dtype, path));
  // The arrays show every width, so the file holds even a model that their config cannot describe.
  if (config.conflict.empty()) {
    write_beside(path, config, "AlphaFold");
  } else {
    note("{} holds the model, but AlphaFold's code cannot run it: {}", path, config.conflict);
  }
}

void export_openfold(const Weights& weights, torch::Dtype dtype, const Path& path) {
  const PeerConfig config = openfold_config(weights.card);
  require_known(config, "OpenFold", path);
  if (!config.conflict.empty()) {
    fail("{}: OpenFold's code cannot run this model: {}; use --format safetensors", path,
         config.conflict);
  }
  write_torch_file(checked_file(weights, WeightsFormat::kOpenFold, dtype, path));
  write_beside(path, config, "OpenFold");
}

}  // namespace

void export_weights(const Weights& weights, WeightsFormat format, torch::Dtype dtype,
                    const Path& path) {
  if (format != WeightsFormat::kSafetensors) {
    require_unused(config_beside(path));
  }
  switch (format) {
    case WeightsFormat::kSafetensors:
      return write_safetensors(checked_file(weights, format, dtype, path));
    case WeightsFormat::kAlphaFold:
      return export_alphafold(weights, dtype, path);
    case WeightsFormat::kOpenFold:
      return export_openfold(weights, dtype, path);
  }
}

}  // namespace pleat
