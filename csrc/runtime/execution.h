#pragma once

#include <string>

#include "base/config.h"
#include "runtime/context.h"

namespace pleat {

/// Where and how to compute. These keys stand at the top level of every command's settings.
struct ExecutionConfig {
  std::string device = "auto";     ///< The GPU if there is one
  std::string precision = "auto";  ///< bfloat16 for training on a GPU, else float32
  std::string kernels = "auto";    ///< Pleat's on the CPU, LibTorch's on a GPU
  int64_t threads = 0;             ///< 0: LibTorch's choice
  bool deterministic = false;      ///< Repeatable bits on a GPU, as the CPU always gives

  void describe(Settings& settings) {
    settings.add("device", device, {"auto", "cpu", "cuda"});
    settings.add("precision", precision, {"auto", "float32", "bfloat16"});
    settings.add("kernels", kernels, {"auto", "reference", "fused"});
    settings.add("threads", threads, {0, 1024});
    settings.add("deterministic", deterministic);
  }
};

enum class Job { kTraining, kInference };

struct Execution {
  torch::Device device = torch::kCPU;
  Context context;

  /// "cpu (2 threads), float32, fused kernels"
  std::string summary() const;
  /// Waits until the device has done all that it was given.
  void synchronize() const;
};

/// Resolves `config` and sets the process up for it. `gpu` chooses among several.
Execution start_execution(const ExecutionConfig& config, Job job, int gpu = 0);

/// Keeps the calling thread's tensor operations on that thread.
void work_alone();

}  // namespace pleat
