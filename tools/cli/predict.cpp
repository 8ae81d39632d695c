#include "base/error.h"
#include "base/log.h"
#include "base/progress.h"
#include "predict/targets.h"
#include "tools/cli/model_options.h"

namespace pleat::cli {
namespace {

/// AlphaFold places no atoms for a residue of unknown type.
void check_residues(const Target& target) {
  const auto input = target.load();
  if (const Example* example = std::get_if<Example>(&input)) {
    const int64_t unknown =
        std::ranges::count(bio::residue_types(example->alignment.query), bio::kUnknown);
    if (unknown == example->alignment.length()) {
      fail("{}: none of its residues is one of the twenty amino acids", target.name);
    }
    if (unknown > 0) {
      note("{}: {} residues are none of the twenty amino acids, and get no atoms", target.name,
           unknown);
    }
  }
}

struct Predict {
  Path input;
  ModelOptions model;
  TargetSources sources;
  Path out;

  void declare(CLI::App& parser) {
    parser.add_option("input", input, "FASTA, A3M or Stockholm, a folder of them, or features.npz")
        ->required();
    model.declare(parser);
    parser.add_option("--out", out, "Gets a folder for each target")->required();
    parser.add_option("--msas", sources.msas, "A folder with <name>.a3m for each FASTA record");
    parser.add_flag("--single-sequence", sources.single_sequence,
                    "Predict records that have no alignment from their sequence alone");
    parser.add_option("--templates", sources.templates,
                      "A folder with <name>.json residue mappings and their structure files");
  }

  void run() const {
    const std::vector<Target> targets = find_targets(input, sources);
    for (const Target& target : targets) {  // Every fault shows before the first prediction.
      require_unused(out / target.folder);
      check_residues(target);
    }
    Predictor predictor = model.load();
    std::filesystem::create_directories(out);

    Progress progress("predicting");
    for (double done = 0; const Target& target : targets) {
      const Prediction prediction = std::visit(predictor, target.load());
      require_unused(out / target.folder);
      prediction.write(target.name, out / target.folder);
      fmt::print("{}\tpLDDT {:.1f}\n", out / target.folder / "model.cif",
                 prediction.plddt.mean().item<double>());
      progress.update(++done / static_cast<double>(targets.size()), target.folder);
    }
  }
};

}  // namespace

void add_predict(CLI::App& app) {
  add_command<Predict>(app, "predict", "Predict structures",
                       "pleat predict query.a3m --weights params.npz --out MODELS");
}

}  // namespace pleat::cli
