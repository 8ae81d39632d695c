#include "tools/bench/cases.h"

#include "base/progress.h"
#include "tools/bench/workloads.h"

namespace pleat::bench {
namespace {

const std::map<std::string, Workload (*)(const Options&)> kCases{
    {"triangle-attention", triangle_attention},
    {"triangle-multiplication", triangle_multiplication},
    {"evoformer-block", evoformer_block},
    {"template-block", template_block},
    {"structure-module", structure_module},
    {"atom-encoder", atom_encoder},
    {"diffusion", diffusion},
    {"diffusion-sampling", diffusion_sampling},
    {"step-small", step_small},
    {"step-wide", step_wide},
    {"step-full", step_full},
    {"predict", predict},
    {"predict-complex", predict_complex},
    {"sample", sample}};

}  // namespace

std::vector<std::string> case_names() {
  const auto names = std::views::keys(kCases);
  return {names.begin(), names.end()};
}

Workload make_case(const std::string& name, const Options& options) {
  torch::manual_seed(0);
  return kCases.at(name)(options);
}

double median_seconds(const Workload& workload, const Execution& execution, int64_t repeats) {
  std::vector<double> times;
  for (int64_t run = 0; run <= repeats; ++run) {
    const Stopwatch stopwatch;
    workload.run();
    execution.synchronize();
    if (run > 0) {
      times.push_back(stopwatch.seconds() / static_cast<double>(workload.units));
    }
  }
  std::ranges::sort(times);
  return (times[(repeats - 1) / 2] + times[repeats / 2]) / 2;
}

}  // namespace pleat::bench
