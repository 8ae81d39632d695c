#include "tools/bench/cases.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/progress.h"
#include "tools/bench/workloads.h"

namespace pleat::bench {
namespace {

using Names = std::vector<std::string_view>;

struct Case {
  Workload (*make)(const Options&);
  Names options;  ///< Those that it reads
};

const Names kModuleOptions{"--residues", "--width"};
const Names kModelOptions{"--residues", "--width", "--blocks"};
const Names kStepOptions{"--residues", "--width", "--blocks", "--activation-gib", "--cuda-graphs"};

const std::map<std::string, Case> kCases{
    {"triangle-attention", {triangle_attention, kModuleOptions}},
    {"triangle-multiplication", {triangle_multiplication, kModuleOptions}},
    {"evoformer-block", {evoformer_block, kModuleOptions}},
    {"template-block", {template_block, {"--residues"}}},
    {"structure-module", {structure_module, kModuleOptions}},
    {"atom-encoder", {atom_encoder, {"--atoms", "--no-trunk"}}},
    {"diffusion", {diffusion, {"--atoms", "--blocks", "--samples"}}},
    {"diffusion-sampling", {diffusion_sampling, {"--atoms", "--blocks", "--samples", "--steps"}}},
    {"step-small", {step_small, kStepOptions}},
    {"step-wide", {step_wide, kStepOptions}},
    {"step-full", {step_full, kStepOptions}},
    {"predict", {predict, kModelOptions}},
    {"predict-complex", {predict_complex, kModelOptions}},
    {"sample", {sample, {"--residues"}}}};

void require_own_options(const std::string& name, const Options& options) {
  const Names& own = kCases.at(name).options;
  for (const auto& [option, is_given] :
       {std::pair<std::string_view, bool>("--residues", options.residues.has_value()),
        {"--blocks", options.blocks.has_value()},
        {"--width", options.width.has_value()},
        {"--atoms", options.atoms.has_value()},
        {"--samples", options.samples.has_value()},
        {"--steps", options.steps.has_value()},
        {"--no-trunk", options.no_trunk},
        {"--activation-gib", options.activation_gib >= 0},
        {"--cuda-graphs", options.cuda_graphs}}) {
    if (is_given && !std::ranges::contains(own, option)) {
      fail("the case {} has no {}; it takes {}", name, option, fmt::join(own, ", "));
    }
  }
}

}  // namespace

std::vector<std::string> case_names() {
  const auto names = std::views::keys(kCases);
  return {names.begin(), names.end()};
}

Workload make_case(const std::string& name, const Options& options) {
  require_own_options(name, options);
  torch::manual_seed(0);
  return kCases.at(name).make(options);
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
