#include <torch/cuda.h>
#include <torch/version.h>

#include "ops/check.h"
#include "runtime/allocator.h"
#include "runtime/execution.h"
#include "tools/cli/commands.h"

namespace pleat::cli {
namespace {

struct Doctor {
  ExecutionConfig config;
  std::vector<std::string> overrides;

  void declare(CLI::App& parser) {
    parser.add_option("overrides", overrides, "key=value settings: device, threads, deterministic");
  }

  void run() {
    Settings(config).apply(overrides);
    const Execution execution = start_execution(config, Job::kTraining);
    const torch::Dtype dtype = execution.context.dtype;
    fmt::print("pleat {}, LibTorch {} ({} build), {} GPUs\n", PLEAT_VERSION, TORCH_VERSION,
               at::detail::getCUDAHooks().isBuilt() ? "CUDA" : "CPU", torch::cuda::device_count());
    fmt::print("training here uses {}, with {} GiB\n", execution.summary(),
               memory_limit_bytes(execution.device) >> 30);
    fmt::print("relative error of the fused kernels against the float64 reference:\n");

    int failures = 0;
    for (const ops::KernelCheck& check : ops::kernel_checks()) {
      const double error = check.relative_error(execution.device, dtype);
      const bool passed = error < (dtype == torch::kFloat32 ? ops::KernelCheck::kFloat32Tolerance
                                                            : check.bfloat16_tolerance);
      failures += passed ? 0 : 1;
      fmt::print("  {:<56} {:.1e}  {}\n", check.name, error, passed ? "ok" : "FAILED");
    }
    if (failures > 0) {
      throw std::runtime_error(fmt::format("{} checks failed; use kernels=reference", failures));
    }
  }
};

}  // namespace

void add_doctor(CLI::App& app) {
  add_command<Doctor>(app, "doctor", "Show versions and devices, and check each fused kernel",
                      "pleat doctor device=cuda");
}

}  // namespace pleat::cli
