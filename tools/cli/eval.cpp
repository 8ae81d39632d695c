#include "base/log.h"
#include "eval/report.h"
#include "tools/cli/model_options.h"

namespace pleat::cli {
namespace {

struct Eval {
  ModelOptions model;
  Path data;
  Path list;
  Path out;

  void declare(CLI::App& parser) {
    model.declare(parser);
    parser.add_option("--data", data, "A folder with structures/ and msas/")->required();
    parser.add_option("--list", list, "The ids to score; by default valid.txt, or else all chains");
    parser.add_option("--out", out, "A new folder for summary.json and targets.csv")->required();
  }

  void run() const {
    require_unused(out);
    const DataFolder folder(data);
    const Path chosen = list.empty() && folder.has("valid.txt") ? "valid.txt" : typed_list(list);
    const Dataset chains = chosen.empty() ? folder.all() : folder.listed(chosen);
    Predictor predictor = model.load(chains);
    std::filesystem::create_directories(out);  // A place that cannot be written shows now.
    note("{} chains, {} of them with no alignment (sequence alone)", chains.size(),
         count_unaligned(chains));

    const Evaluation evaluation = evaluate(predictor, chains);
    const std::string summary = summary_json(evaluation);
    fmt::print("{}", summary);
    require_unused(out);
    write_file(out / "targets.csv", targets_csv(evaluation));
    write_file(out / "summary.json", summary);
  }
};

}  // namespace

void add_eval(CLI::App& app) {
  add_command<Eval>(app, "eval", "Score a model on chains of known structure",
                    "pleat eval --weights RUN --data DATA --list valid.txt --out SCORES");
}

}  // namespace pleat::cli
