#include "tools/cli/inspect_weights.h"

#include "base/error.h"
#include "base/text.h"
#include "weights/weights.h"

namespace pleat::cli {

Json describe_weights(const Path& path) {
  if (!names_weights(path)) {
    require_file(path);
    fail("{}: expected a .cif, .pdb, .a3m, .sto, .fasta, .json, .safetensors, .npz or .pt file",
         path);
  }
  Weights weights = read_weights(path);
  Json config;
  for (const auto& [key, text] : Settings(weights.card).values()) {
    const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    config[key] = value.is_discarded() ? Json(text) : value;
  }
  Json result{{"kind", "weights"},
              {"parameters", count_parameters(*build_model(weights, torch::kCPU))}};
  if (const auto step = weights.parameters.metadata.find("step");
      step != weights.parameters.metadata.end()) {
    result["step"] = parse_number<int64_t>(step->second).value_or(0);
  }
  result["config"] = config;
  return result;
}

}  // namespace pleat::cli
