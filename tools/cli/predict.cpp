#include "base/error.h"
#include "base/log.h"
#include "base/progress.h"
#include "predict/targets.h"
#include "relax/relax.h"
#include "tools/cli/model_options.h"

namespace pleat::cli {
namespace {

/// Adds relaxed.cif to a prediction's folder, or says why not.
bool try_to_relax(const Prediction& prediction, const Path& folder) {
  try {
    const relax::Relaxation relaxed = relax::relax(prediction.structure(), folder / "model.cif");
    bio::write_all_atoms(relaxed.structure, relaxed.atoms, folder / "relaxed.cif",
                         bio::BFactors::kPlddt);
    fmt::print("{}\tviolations {} -> {}\n", folder / "relaxed.cif", relaxed.violations_before,
               relaxed.violations_after);
    return true;
  } catch (const std::exception& error) {
    note("{}", error.what());
    return false;
  }
}

struct Predict {
  Path input;
  ModelOptions model;
  TargetSources sources;
  Path out;
  bool from_distogram = false;
  bool with_relaxation = false;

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
    parser.add_flag("--from-distogram", from_distogram,
                    "Fold the predicted distances over torsion angles, as AlphaFold 1 did");
    parser.add_flag("--relax", with_relaxation, "Also write relaxed.cif, as pleat relax would");
  }

  void run() const {
    // Every fault shows before the first prediction.
    if (with_relaxation) {
      relax::require_openmm();
    }
    const std::vector<Target> targets = find_targets(input, sources);
    for (const Target& target : targets) {
      require_unused(out / target.folder);
    }
    Predictor predictor = model.load();
    predictor.route = from_distogram ? Route::kDistogram : Route::kStructureModule;
    if (!sources.templates.empty() && !predictor.reads_templates()) {
      fail(
          "--templates {}: this model has no template stack, or predict.templates is 0; leave the "
          "option out",
          sources.templates);
    }
    std::filesystem::create_directories(out);

    Progress progress("predicting");
    int64_t unrelaxed = 0;
    for (double done = 0; const Target& target : targets) {
      const Prediction prediction = std::visit(predictor, *target.load());
      const Path folder = out / target.folder;
      require_unused(folder);
      prediction.write(target.name, folder);
      fmt::print("{}\tpLDDT {:.1f}\n", folder / "model.cif",
                 prediction.plddt.mean().item<double>());
      if (with_relaxation && !try_to_relax(prediction, folder)) {
        ++unrelaxed;
      }
      progress.update(++done / static_cast<double>(targets.size()), target.folder);
    }
    if (unrelaxed > 0) {
      throw std::runtime_error(
          fmt::format("{} of {} models could not be relaxed; each has its model.cif", unrelaxed,
                      targets.size()));
    }
  }
};

}  // namespace

void add_predict(CLI::App& app) {
  add_command<Predict>(app, "predict", "Predict structures",
                       "pleat predict query.a3m --weights params.npz --out MODELS");
}

}  // namespace pleat::cli
