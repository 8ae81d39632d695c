#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "base/progress.h"
#include "rna/accuracy.h"
#include "rna/fold.h"
#include "rna/measurements.h"
#include "rna/parameter_file.h"
#include "rna/train.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

namespace pleat::cli {
namespace {

void add_params_option(CLI::App& parser, std::string& params) {
  parser.add_option("--params", params, "turner1999 (the default), learned, or a .par file");
}

/// What the commands that apply a model to a file share.
struct RnaInput {
  Path file;
  std::string params = "turner1999";
  int dangles = 2;
  int64_t threads = 0;
  bool as_json = false;

  void declare(CLI::App& parser) {
    parser
        .add_option("file", file, "FASTA, dot-bracket, CT or BPSEQ, or a folder of the last three")
        ->required();
    add_params_option(parser, params);
    parser.add_option("--dangles", dangles, "As in ViennaRNA; 2 by default")
        ->check(CLI::IsMember({0, 2}));
    parser.add_flag("--json", as_json, "Print JSON");
  }

  void declare_threads(CLI::App& parser) {
    parser.add_option("--threads", threads, "Every core by default")
        ->check(CLI::Range(1, kMostThreads));
  }

  rna::Model model() const {
    return {rna::load_parameters(params), static_cast<rna::Dangles>(dangles)};
  }

  /// Without --json, the records are printed as dot-bracket that every command reads back.
  void print(const Json& records) const {
    if (as_json) {
      print_result({{"records", records}}, true);
      return;
    }
    for (const Json& record : records) {
      fmt::print(">{}\n{}\n{} ({:.2f})\n", record["name"].get<std::string>(),
                 record["sequence"].get<std::string>(), record["structure"].get<std::string>(),
                 record["energy"].get<double>());
      if (record.contains("ensemble_energy")) {
        fmt::print("# ensemble energy {:.4f}\n", record["ensemble_energy"].get<double>());
      }
      for (const Json& pair : record.value("pairs", Json::array())) {
        fmt::print("# pair {} {} {:.4f}\n", pair[0].get<int>(), pair[1].get<int>(),
                   pair[2].get<double>());
      }
    }
  }
};

Json describe(const rna::Record& record, const rna::Structure& structure, double energy) {
  return {{"name", record.name},
          {"sequence", record.sequence.with_nick(record.sequence.letters)},
          {"structure", record.sequence.with_nick(rna::dot_bracket(structure))},
          {"energy", energy}};
}

Json describe(const rna::Accuracy& accuracy) {
  return {{"sensitivity", accuracy.sensitivity},
          {"precision", accuracy.precision},
          {"f_measure", accuracy.f_measure}};
}

struct RnaFold {
  RnaInput input;
  bool with_ensemble = false;
  rna::EnsembleRequest request;

  void declare(CLI::App& parser) {
    input.declare(parser);
    input.declare_threads(parser);
    parser.add_flag("--ensemble", with_ensemble, "Add the ensemble's free energy");
    parser
        .add_option("--pairs", request.pairs_above, "Add that, and the pairs more likely than this")
        ->check(CLI::Range(0.0, 1.0));
  }

  void run() const {
    const rna::Model model = input.model();
    const std::vector<rna::Record> records = rna::read_records(input.file);
    rna::require_foldable(records);
    const rna::Weights<rna::MinPlus> energies(model);
    const rna::Weights<rna::SumProduct<double>> weights(model);
    std::vector<Json> results(records.size());
    const bool needs_ensemble = with_ensemble || request.pairs_above;
    const int64_t threads = rna::folding_threads(input.threads, records, needs_ensemble);
    parallel_for(records.size(), threads, [&](size_t i) {
      const rna::Folding folding = rna::fold(records[i].sequence, energies);
      results[i] = describe(records[i], folding.structure, folding.energy);
      if (!needs_ensemble) {
        return;
      }
      const rna::Ensemble ensemble = rna::ensemble(records[i].sequence, weights, request);
      results[i]["ensemble_energy"] = ensemble.energy;
      if (request.pairs_above) {
        Json& pairs = results[i]["pairs"] = Json::array();
        for (const rna::PairProbability& pair : ensemble.pairs) {
          pairs.push_back({pair.i + 1, pair.j + 1, pair.probability});
        }
      }
    });
    input.print(results);
  }
};

struct RnaEnergy {
  RnaInput input;

  void declare(CLI::App& parser) { input.declare(parser); }

  void run() const {
    const rna::Model model = input.model();
    if (format_extension(input.file) == ".tsv") {
      compare_with_measurements(model);
      return;
    }
    const std::vector<rna::Record> records = rna::read_records(input.file);
    rna::require_structures(records);
    Json results = Json::array();
    for (const rna::Record& record : records) {
      const rna::Structure nested = rna::without_pseudoknots(record.structure);
      if (nested != record.structure) {
        note("{}: leaving out {} pairs that form pseudoknots", record.place,
             rna::count_pairs(record.structure) - rna::count_pairs(nested));
      }
      const double energy = rna::free_energy(record.sequence, nested, model);
      if (std::isinf(energy)) {
        note("{}: a loop cannot form, such as a hairpin of under 3 bases", record.place);
      }
      results.push_back(describe(record, nested, energy));
    }
    input.print(results);
  }

  void compare_with_measurements(const rna::Model& model) const {
    const std::vector<rna::Measurement> measurements = rna::read_measurements(input.file);
    Json result{{"count", measurements.size()},
                {"rmse", rna::root_mean_square_error(measurements, model)}};
    for (size_t i = 0; input.as_json && i < measurements.size(); ++i) {
      const rna::Record& record = measurements[i].record;
      result["records"].push_back(
          describe(record, record.structure, measurements[i].predict(model)));
      result["records"].back()["measured"] = measurements[i].energy;
    }
    print_result(result, input.as_json);
  }
};

struct RnaEval {
  RnaInput input;

  void declare(CLI::App& parser) {
    input.declare(parser);
    input.declare_threads(parser);
  }

  void run() const {
    const rna::Model model = input.model();
    const std::vector<rna::Record> records = rna::read_records(input.file);
    const std::vector<rna::Accuracy> accuracies = rna::evaluate(records, model, input.threads);
    Json result{{"count", records.size()}};
    result.update(describe(rna::mean(accuracies)));
    for (size_t i = 0; input.as_json && i < records.size(); ++i) {
      result["records"].push_back({{"name", records[i].name}});
      result["records"].back().update(describe(accuracies[i]));
    }
    print_result(result, input.as_json);
  }
};

struct RnaTrain {
  Path config_file;
  Path out;
  std::vector<std::string> overrides;
  bool as_json = false;

  void declare(CLI::App& parser) {
    parser.add_option("config", config_file, "A YAML file, or a preset such as rna_likelihood")
        ->required();
    parser.add_option("overrides", overrides, "key=value settings, applied after the file");
    parser.add_option("--out", out, "The run's folder; the same command resumes it")->required();
    parser.add_flag("--json", as_json, "Print JSON");
  }

  void run() const {
    rna::TrainConfig config;
    Settings(config).read(config_file);
    Settings(config).apply(overrides);
    const bool has_rmse = !config.data.measurements.empty();
    const Stopwatch stopwatch;
    const rna::Round best = rna::train(config, out, [&](const rna::Round& round) {
      note("round {} ({}): objective {:.4f}, validation F-measure {:.4f}{}, {:.0f} s", round.round,
           round.method, round.objective, round.f_measure,
           has_rmse ? fmt::format(", RMSE {:.3f}", round.rmse) : "", stopwatch.seconds());
    });
    print_result({{"params", (out / "best.par").string()},
                  {"round", best.round},
                  {"f_measure", best.f_measure},
                  {"rmse", has_rmse ? Json(best.rmse) : Json()}},
                 as_json);
  }
};

struct RnaExport {
  std::string params = "turner1999";
  Path out;

  void declare(CLI::App& parser) {
    add_params_option(parser, params);
    parser.add_option("--out", out, "The .par file to write")->required();
  }

  void run() const {
    require_unused(out);
    write_file(out, rna::format_parameters(rna::load_parameters(params)));
  }
};

}  // namespace

void add_rna(CLI::App& app) {
  CLI::App& group = *app.add_subcommand("rna", "Fold RNA, and learn its energy parameters");
  group.require_subcommand(1);
  group.footer("Example: pleat rna fold sequences.fasta --params learned");
  add_command<RnaFold>(group, "fold", "Find the structures of least free energy",
                       "pleat rna fold sequences.fasta --params learned --pairs 0.01 --json");
  add_command<RnaEnergy>(group, "energy",
                         "Give structures' free energies, or the error on a .tsv of measurements",
                         "pleat rna energy structures.dbn --dangles 0");
  add_command<RnaEval>(group, "eval", "Score predictions against known structures",
                       "pleat rna eval structures.dbn --params RUN/best.par");
  add_command<RnaTrain>(group, "train", "Learn energy parameters",
                        "pleat rna train rna_likelihood data.structures=known.dbn --out RUN");
  add_command<RnaExport>(group, "export", "Write parameters as a file for ViennaRNA",
                         "pleat rna export --params learned --out learned.par");
}

}  // namespace pleat::cli
