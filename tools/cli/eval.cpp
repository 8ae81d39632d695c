#include <ATen/Parallel.h>

#include "base/date.h"
#include "base/error.h"
#include "base/log.h"
#include "eval/report.h"
#include "eval/targets.h"
#include "tools/cli/model_options.h"

namespace pleat::cli {
namespace {

/// The settings of a job that runs no model.
struct ScoringConfig {
  int64_t threads = 0;

  void describe(Settings& settings) { settings.add("threads", threads, {0, 1024}); }
};

std::string full_path(const Path& path) { return std::filesystem::canonical(path).string(); }

struct Eval {
  ModelOptions model;
  Path predictions;
  std::vector<Path> compared;
  Path data;
  Path natives;
  Path list;
  std::string pattern;
  std::string match = "sequence";
  std::string max_template_date;
  bool unfiltered_templates = false;
  Path out;

  void declare(CLI::App& parser) {
    model.declare(parser);
    CLI::Option* weights = parser.get_option("--weights")->required(false);
    parser.get_option("--recycles")->needs(weights);
    CLI::Option* files =
        parser.add_option("--predictions", predictions, "Score this folder of structures instead")
            ->excludes(weights);
    CLI::Option* chains = parser.add_option("--data", data, "A folder with structures/ and msas/");
    parser.add_option("--natives", natives, "In place of --data: a folder of whole structures")
        ->needs(files)
        ->excludes(chains);
    CLI::Option* ids = parser.add_option(
        "--list", list, "The ids to score; by default valid.txt in --data, or else all");
    parser.add_option("--pattern", pattern, "A prediction's path in its folder: '{}_rank_1_*.pdb'")
        ->needs(files);
    parser.add_option("--match", match, "What makes a prediction's residues the native's")
        ->check(CLI::IsMember({"sequence", "number"}))
        ->needs(files);
    parser
        .add_option("--max-template-date", max_template_date,
                    "Use no template that was released after this day, such as 2018-04-30")
        ->needs(weights);
    parser
        .add_flag("--unfiltered-templates", unfiltered_templates,
                  "Let a chain see its own structure, and newer ones, as templates")
        ->needs(weights);
    parser.add_option("--compare", compared, "Compare two finished evaluations, target by target")
        ->expected(2)
        ->type_name("BASELINE OTHER")
        ->excludes(weights, files, chains, ids, parser.get_option("overrides"));
    parser.add_option("--out", out, "Gets summary.json, targets.csv and report.html")->required();
  }

  void run() const {
    if (!compared.empty()) {
      return compare_runs();
    }
    if (model.weights().empty() && predictions.empty()) {
      fail("say what to score: --weights W, --predictions FOLDER or --compare BASELINE OTHER");
    }
    if (data.empty() && natives.empty()) {
      fail("give the true structures with --data FOLDER{}",
           predictions.empty() ? "" : " or --natives FOLDER");
    }
    check_date("--max-template-date", max_template_date);
    Journal::check(out);  // Before the data are read, which can take long.
    const Results results = predictions.empty() ? evaluate_model() : score_predictions();
    const Summary summary = summarize(results);
    write(results, summary);
    if (summary.failed == summary.count) {
      fail("{}: no target could be scored", out);
    }
    if (summary.failed > 0) {
      note("{} of the {} targets failed, and are in no mean", summary.failed, summary.count);
    }
  }

  Results evaluate_model() const {
    TestSet set;
    Unit unit{};
    const auto read_data = [&](const ModelConfig& config) {
      unit = unit_for(config.multimer, config.diffuses());
      set = read_test_set(data, typed_list(list), unit,
                          {.filter = !unfiltered_templates,
                           .latest_date = max_template_date,
                           .read_hits = config.templates.enabled});
      std::ranges::for_each(set.templates.describe(), log_line);
      return set.components;
    };
    Provenance provenance{{kReleaseKey, PLEAT_VERSION}};
    Predictor predictor = model.load(read_data, &provenance);
    provenance["data"] = full_path(data);
    if (!max_template_date.empty()) {
      provenance["max_template_date"] = max_template_date;
    }
    if (unfiltered_templates) {
      provenance["templates"] = "unfiltered";
    }
    Results results = run_job(
        {model.weights().string(), provenance, targets_for_model(predictor, set.chains)}, out);
    note("{} {}, {} of them with no alignment (sequence alone)", set.chains.size(), plural(unit),
         count_unaligned(set.chains));
    return results;
  }

  Results score_predictions() const {
    ScoringConfig config;
    Settings(config).apply(model.overrides());
    if (config.threads > 0) {
      at::set_num_threads(static_cast<int>(config.threads));
    }
    PredictionFolder folder(predictions, pattern);
    const auto by = match == "number" ? metrics::Match::kNumber : metrics::Match::kSequence;
    EvaluationJob job{.title = predictions.string(), .threads = at::get_num_threads()};
    job.targets =
        natives.empty()
            ? targets_for_files(
                  folder,
                  read_test_set(data, typed_list(list), Unit::kChain, {.read_hits = false}).chains,
                  by)
            : targets_for_files(folder, natives, list, by);
    job.provenance = {
        {kReleaseKey, PLEAT_VERSION},
        {"predictions", full_path(predictions)},
        {"match", match},
        {natives.empty() ? "data" : "natives", full_path(natives.empty() ? data : natives)}};
    return run_job(job, out);
  }

  void compare_runs() const {
    require_unused(out);
    const auto read = [](const Path& folder) {
      Results results = read_results(folder);
      results.title = fmt::format("{} ({})", folder, results.title);  // They may share weights.
      return results;
    };
    const Results baseline = read(compared[0]);
    const Results other = read(compared[1]);
    Summary summary = summarize(other);
    summary.comparison = compare(baseline, other);
    write(other, summary);
  }

  void write(const Results& results, const Summary& summary) const {
    const std::string json = summary_json(results, summary);
    write_file(out / "targets.csv", targets_csv(results));
    write_file(out / "report.html", report_html(results, summary));
    write_file(out / "summary.json", json);
    fmt::print("{}", json);
  }
};

}  // namespace

void add_eval(CLI::App& app) {
  add_command<Eval>(app, "eval", "Score a model, or a folder of predictions, on known structures",
                    "pleat eval --weights RUN --data DATA --list valid.txt --out SCORES");
}

}  // namespace pleat::cli
