#pragma once

#include <functional>

#include "runtime/execution.h"

/// The workloads of `pleat bench`. They are fixed here, and read no preset.
namespace pleat::bench {

struct Options {
  Execution execution;
  std::optional<int64_t> residues;
  std::optional<int64_t> blocks;
  std::optional<int64_t> width;
  std::optional<int64_t> atoms;
  std::optional<int64_t> samples;
  std::optional<int64_t> steps;
  bool no_trunk = false;
  double activation_gib = -1;
  bool cuda_graphs = false;
};

struct Workload {
  std::function<void()> run;
  int64_t parameters = 0;
  double flop = 0;    ///< In matrix products, without any recomputation
  int64_t units = 1;  ///< One run does this many; time and flop are given for one
};

std::vector<std::string> case_names();
Workload make_case(const std::string& name, const Options& options);

double median_seconds(const Workload& workload, const Execution& execution, int64_t repeats);

}  // namespace pleat::bench
