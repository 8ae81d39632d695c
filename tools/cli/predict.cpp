#include <numeric>
#include <ranges>

#include <fmt/ranges.h>

#include "base/date.h"
#include "base/error.h"
#include "base/log.h"
#include "predict/job.h"
#include "relax/relax.h"
#include "tools/cli/model_options.h"

namespace pleat::cli {
namespace {

std::vector<Candidate> sample(Predictor& predictor, const TargetInput& input, int64_t seed) {
  const auto predict = [&]<typename Input>(const Input& each) {
    if constexpr (std::is_same_v<Input, Batch>) {
      return std::vector{predictor(each, Seed(seed))};
    } else if constexpr (std::is_same_v<Input, MolecularInput>) {
      return predictor.samples(each, *each.components, Seed(seed));
    } else {
      return predictor.samples(each, Seed(seed));
    }
  };
  const std::vector<Prediction> predictions = std::visit(predict, input);
  return {std::from_range, std::views::transform(predictions, to_candidate)};
}

void print_model(const Path& model, const Scores& scores) {
  fmt::print("{}\tpLDDT {:.1f}{}{}\n", model, scores.mean_plddt,
             scores.iptm ? fmt::format("\tipTM {:.3f}", *scores.iptm) : "",
             scores.chirality ? fmt::format("\tchirality {:.3f}", *scores.chirality) : "");
  std::fflush(stdout);
}

void write_relaxed(const Path& model, const Path& file) {
  const relax::Relaxation relaxed = relax::relax(bio::read_structure(model), model);
  bio::write_all_atoms(relaxed.structure, relaxed.atoms, file, bio::BFactors::kPlddt);
  fmt::print("{}\tviolations {} -> {}\n", model.parent_path() / file.filename(),
             relaxed.violations_before, relaxed.violations_after);
}

void conclude(const Tally& tally, size_t targets) {
  if (tally.skipped > 0) {
    note("{} of {} targets were finished already", tally.skipped, targets);
  }
  std::vector<std::string> faults;
  if (tally.failed > 0) {
    faults.push_back(fmt::format("{} of {} targets failed", tally.failed, targets));
  }
  if (tally.unrelaxed > 0) {
    faults.push_back(fmt::format("{} of {} models could not be relaxed, and stay unrelaxed",
                                 tally.unrelaxed, targets));
  }
  if (!faults.empty()) {
    throw std::runtime_error(
        fmt::format("{}; the same command tries only those again", fmt::join(faults, ", and ")));
  }
}

struct Predict {
  std::vector<std::string> words;  ///< Inputs and settings
  std::vector<Path> weights_files;
  Path out;
  TargetSources sources;
  std::optional<int64_t> seed_count;
  std::string recycles;
  std::string recycle_tolerance;
  std::string format = "cif";
  bool from_distogram = false;
  bool with_relaxation = false;

  void declare(CLI::App& parser) {
    parser
        .add_option("inputs", words,
                    "FASTA, A3M, Stockholm or AlphaFold 3's JSON files, folders of them, or "
                    "features.npz; and key=value settings: seed, device, threads, predict.*, "
                    "model.*, data.components")
        ->required();
    parser.add_option("--weights", weights_files, fmt::format("{}; may be repeated", kWeightsHelp))
        ->required()
        ->allow_extra_args(false);
    parser.add_option("--out", out, "Gets a folder for each target")->required();
    declare_sources(parser);
    parser
        .add_option("--num-seeds", seed_count,
                    "Run so many seeds, counting up from seed or from a job's first")
        ->check(CLI::Range(1, 10'000));
    parser.add_option("--recycles", recycles, kRecyclesHelp)->type_name("N");
    parser
        .add_option("--recycle-tolerance", recycle_tolerance,
                    "Stop recycling once distances change by less; predict.recycle_tolerance")
        ->type_name("ANGSTROM");
    parser.add_option("--format", format, "Of the structures: ModelCIF, or PDB")
        ->check(CLI::IsMember({"cif", "pdb"}));
    parser.add_flag("--from-distogram", from_distogram,
                    "Fold the predicted distances over torsion angles, as AlphaFold 1 did");
    parser.add_flag("--relax", with_relaxation, "Also relax the best model, as pleat relax would");
  }

  void declare_sources(CLI::App& parser) {
    parser.add_flag("--complex", sources.joins_records,
                    "Take the records of each FASTA file as the chains of one complex");
    parser.add_option("--msas", sources.msas,
                      "A folder of alignments, which are found by name or by their query");
    parser.add_flag("--single-sequence", sources.single_sequence,
                    "Predict chains that have no alignment from their sequence alone");
    CLI::Option* hits = parser.add_option(
        "--templates", sources.templates.hits,
        "A folder with <name>.json, .hhr or .sto and their structures, or one such file");
    parser
        .add_option("--template", sources.templates.structures,
                    "A structure of your own, for each chain that is like it; may be repeated")
        ->type_name("FILE[:CHAIN]")
        ->allow_extra_args(false);
    parser
        .add_option("--max-template-date", sources.templates.filter.latest_date,
                    "Leave out those of --templates that were released later")
        ->type_name("YYYY-MM-DD")
        ->needs(hits);
    parser
        .add_flag("--keep-duplicate-templates", sources.templates.filter.keep_duplicates,
                  "Keep hits that are the query itself, which AlphaFold leaves out")
        ->needs(hits);
  }

  /// A file's name may hold '=' too.
  static bool is_setting(const std::string& word) {
    std::error_code unreadable;
    return word.find('=') < word.find('/') && !std::filesystem::exists(word, unreadable);
  }

  std::vector<Path> inputs() const {
    std::vector<Path> paths;
    std::ranges::remove_copy_if(words, std::back_inserter(paths), is_setting);
    if (paths.empty()) {
      fail(
          "name an input: a FASTA file, an alignment, a job in JSON, a folder of them or "
          "features.npz");
    }
    return paths;
  }

  std::vector<std::string> settings() const {
    std::vector<std::string> all;
    std::ranges::copy_if(words, std::back_inserter(all), is_setting);
    for (const auto& [key, value] : {std::pair{"predict.recycles=", recycles},
                                     {"predict.recycle_tolerance=", recycle_tolerance}}) {
      if (!value.empty()) {
        all.push_back(key + value);
      }
    }
    return all;
  }

  /// `first_seed` becomes the setting `seed`, which is the same for all weights.
  LoadedWeights load(const Path& file, int64_t& first_seed) const {
    LoadedWeights loaded{{{"pleat", PLEAT_VERSION},
                          {"--format", format},
                          {"--from-distogram", fmt::to_string(from_distogram)}}};
    auto [predictor, dictionary] = load_model(file, settings(), {}, &loaded.provenance);
    first_seed = std::stoll(loaded.provenance.extract("seed").mapped());
    loaded.abilities = {predictor.takes_complexes(), predictor.templates_read(),
                        predictor.takes_molecules(), dictionary};
    predictor.route = from_distogram ? Route::kDistogram : Route::kStructureModule;
    predictor.require_takes(file.native(), /*chains=*/1);
    loaded.sampler = std::bind_front(sample, predictor);
    return loaded;
  }

  /// AlphaFold's five models are run together, though three have no template stack.
  TargetSources sources_for(const WeightsSets& weights) const {
    TargetSources fitted = sources;
    fitted.templates.filter.count =
        std::ranges::max(weights.abilities(), {}, &Abilities::templates).templates;
    if (!fitted.templates.empty() && fitted.templates.filter.count == 0) {
      fail("{}: the model has no template stack, or predict.templates is 0; leave the option out",
           fitted.templates.hits.empty() ? "--template" : "--templates");
    }
    for (const Abilities& abilities : weights.abilities()) {
      if (abilities.takes_molecules && fitted.dictionary.empty()) {
        fitted.takes_molecules = true;
        fitted.dictionary = abilities.dictionary;
      }
    }
    return fitted;
  }

  std::vector<int64_t> seeds_from(int64_t first) const {
    std::vector<int64_t> seeds(seed_count.value_or(1));
    std::iota(seeds.begin(), seeds.end(), first);
    return seeds;
  }

  void run() const {
    // Every fault shows before the first prediction.
    if (with_relaxation) {
      relax::require_openmm();
    }
    check_date("--max-template-date", sources.templates.filter.latest_date);
    const std::vector<Path> paths = inputs();
    int64_t first_seed = 0;
    WeightsSets weights(weights_files, [&](const Path& file) { return load(file, first_seed); });
    PredictionJob job{.targets = find_targets(paths, sources_for(weights)),
                      .seeds = seeds_from(first_seed),
                      .out = out,
                      .extension = "." + format,
                      .relaxer = with_relaxation ? write_relaxed : nullptr,
                      .on_result = print_model};
    const bool has_seed = std::ranges::any_of(
        settings(), [](const std::string& setting) { return setting.starts_with("seed="); });
    for (Target& target : job.targets) {
      if (has_seed) {
        target.seeds.clear();
      } else if (seed_count && !target.seeds.empty()) {
        target.seeds = seeds_from(target.seeds.front());
      }
      if (from_distogram && target.chains.size() > 1) {
        fail("{}: '{}' has {} chains, but --from-distogram folds only one", target.file,
             target.name, target.chains.size());
      }
    }
    conclude(run_job(job, weights), job.targets.size());
  }
};

}  // namespace

void add_predict(CLI::App& app) {
  add_command<Predict>(app, "predict", "Predict structures",
                       "pleat predict query.a3m --weights params.npz --out MODELS");
}

}  // namespace pleat::cli
