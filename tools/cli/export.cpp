#include "weights/export.h"

#include "base/error.h"
#include "base/text.h"
#include "tools/cli/model_options.h"

namespace pleat::cli {
namespace {

struct Format {
  WeightsFormat format;
  std::string_view extension;
};

const std::map<std::string, Format> kFormats{
    {"safetensors", {WeightsFormat::kSafetensors, ".safetensors"}},
    {"alphafold", {WeightsFormat::kAlphaFold, ".npz"}},
    {"openfold", {WeightsFormat::kOpenFold, ".pt"}}};

struct Export {
  Path source;
  std::string format;
  std::string precision = "float32";
  bool is_raw = false;
  Path out;
  std::vector<std::string> overrides;

  void declare(CLI::App& parser) {
    parser.add_option("weights", source, kWeightsHelp)->required();
    parser.add_option("overrides", overrides, "key=value settings to store: predict.*, model.*");
    parser.add_option("--format", format, "By default the one that the extension of --out names")
        ->check(CLI::IsMember(kFormats));
    parser.add_option("--precision", precision, "Of the numbers in the file")
        ->check(CLI::IsMember({"float32", "bfloat16"}))
        ->capture_default_str();
    parser.add_flag("--raw", is_raw, "A checkpoint's latest weights, not their moving average");
    parser.add_option("--out", out, "A new .safetensors, .npz or .pt file")->required();
  }

  WeightsFormat format_of_out() const {
    for (const auto& [name, each] : kFormats) {
      if ((format.empty() || format == name) &&
          lower_case(out.extension().string()) == each.extension) {
        return each.format;
      }
    }
    if (format.empty()) {
      fail("{}: the name must end in .safetensors, .npz for AlphaFold, or .pt for OpenFold", out);
    }
    fail("{}: with --format {}, the file's name must end in {}", out, format,
         kFormats.at(format).extension);
  }

  void run() const {
    const WeightsFormat kind = format_of_out();
    require_unused(out);
    Weights weights = read_weights(source, is_raw ? WeightsSet::kRaw : WeightsSet::kAveraged);
    Settings(weights.card).apply(overrides);
    export_weights(weights, kind, precision == "float32" ? torch::kFloat32 : torch::kBFloat16, out);
    fmt::print("{}\n", out);
  }
};

}  // namespace

void add_export(CLI::App& app) {
  add_command<Export>(app, "export", "Write a model's weights for Pleat, AlphaFold or OpenFold",
                      "pleat export RUN --format openfold --out weights.pt");
}

}  // namespace pleat::cli
