#include "base/error.h"
#include "base/text.h"
#include "tools/cli/model_options.h"
#include "weights/npz.h"
#include "weights/safetensors.h"

namespace pleat::cli {
namespace {

struct Export {
  Path source;
  std::string format = "safetensors";
  Path out;
  std::vector<std::string> overrides;

  void declare(CLI::App& parser) {
    parser.add_option("weights", source, kWeightsHelp)->required();
    parser.add_option("overrides", overrides, "key=value settings to store: predict.*, model.*");
    parser.add_option("--format", format)
        ->check(CLI::IsMember({"safetensors", "alphafold"}))
        ->capture_default_str();
    parser.add_option("--out", out, "A new .safetensors or .npz file")->required();
  }

  void run() const {
    const bool is_alphafold = format == "alphafold";
    const std::string_view extension = is_alphafold ? ".npz" : ".safetensors";
    if (lower_case(out.extension().string()) != extension) {
      fail("{}: with --format {}, the file's name must end in {}", out, format, extension);
    }
    require_unused(out);
    Weights weights = read_weights(source);
    Settings(weights.card).apply(overrides);
    weights.parameters.tensors = parameters_of(*build_model(weights, torch::kCPU));  // Checks them.
    if (is_alphafold) {
      write_npz(to_file(weights, WeightsFormat::kAlphaFold, out));
    } else {
      write_safetensors(to_file(weights, WeightsFormat::kSafetensors, out));
    }
    fmt::print("{}\n", out);
  }
};

}  // namespace

void add_export(CLI::App& app) {
  add_command<Export>(app, "export", "Write a model's averaged weights for Pleat or AlphaFold",
                      "pleat export RUN --format alphafold --out params.npz");
}

}  // namespace pleat::cli
