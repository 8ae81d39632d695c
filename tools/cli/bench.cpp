#include "runtime/allocator.h"
#include "tools/bench/cases.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

namespace pleat::cli {
namespace {

struct Bench {
  std::string name;
  bench::Options options;
  ExecutionConfig execution{.device = "cpu"};
  int64_t repeats = 5;
  std::vector<std::string> overrides;
  bool as_json = false;

  void declare(CLI::App& parser) {
    const CLI::Range positive(1, 1 << 24);
    parser.add_option("case", name)->required()->check(CLI::IsMember(bench::case_names()));
    parser.add_option("--residues", options.residues, "In place of the case's own")
        ->check(positive);
    parser.add_option("--blocks", options.blocks, "Evoformer or token blocks, likewise")
        ->check(positive);
    parser.add_option("--width", options.width, "Pair channels; the MSA has twice as many")
        ->check(CLI::Range(4, 1 << 12));
    parser.add_option("--atoms", options.atoms, "For atom-encoder and the diffusion cases")
        ->check(positive);
    parser.add_option("--samples", options.samples, "For the diffusion cases")->check(positive);
    parser.add_option("--steps", options.steps, "For diffusion-sampling")->check(positive);
    parser.add_flag("--no-trunk", options.no_trunk, "For atom-encoder: no trunk conditioning");
    parser.add_option("--activation-gib", options.activation_gib,
                      "For steps: as train.activation_gib");
    parser.add_flag("--cuda-graphs", options.cuda_graphs, "For steps: as train.cuda_graphs");
    parser.add_option("--repeats", repeats, "Timed runs, after one to warm up")
        ->check(positive)
        ->capture_default_str();
    for (const std::string key : {"device", "precision", "kernels", "threads"}) {
      const auto set = [this, key](const std::string& value) {
        overrides.push_back(fmt::format("{}={}", key, value));
      };
      parser.add_option_function<std::string>("--" + key, set, "As the setting of that name");
    }
    parser.add_flag("--json", as_json, "Print JSON");
  }

  void run() {
    Settings(execution).apply(overrides);
    options.execution =
        start_execution(execution, name.starts_with("predict") ? Job::kInference : Job::kTraining);
    const bench::Workload workload = bench::make_case(name, options);
    const double seconds = bench::median_seconds(workload, options.execution, repeats);
    print_result({{"case", name},
                  {"execution", options.execution.summary()},
                  {"seconds", seconds},
                  {"peak_mib", std::round(peak_mib(options.execution.device))},
                  {"gflop", workload.flop / 1e9},
                  {"parameters", workload.parameters}},
                 as_json);
  }
};

}  // namespace

void add_bench(CLI::App& app) {
  add_command<Bench>(app, "bench", "Time a module, a training step or a prediction",
                     "pleat bench triangle-attention --residues 384 --json");
}

}  // namespace pleat::cli
