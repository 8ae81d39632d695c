#include "runtime/execution.h"

#include <cstdlib>

#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <omp.h>
#include <torch/cuda.h>

#include "base/error.h"
#include "runtime/allocator.h"

namespace pleat {
namespace {

torch::Device choose_device(const std::string& name, int gpu) {
  if (name == "cpu" || (name == "auto" && !torch::cuda::is_available())) {
    return torch::kCPU;
  }
  if (!at::detail::getCUDAHooks().isBuilt()) {
    fail("device=cuda, but this is the CPU build; use device=cpu, or PLEAT_BUILD=cuda ./run build");
  }
  if (!torch::cuda::is_available()) {
    fail("device=cuda, but no GPU is visible; use device=cpu, or check CUDA_VISIBLE_DEVICES");
  }
  at::globalContext().lazyInitDevice(torch::kCUDA);
  // A launcher may show each process all the machine's GPUs, or only its own.
  const auto index = static_cast<c10::DeviceIndex>(gpu % torch::cuda::device_count());
  at::accelerator::setDeviceIndex(index);
  return {torch::kCUDA, index};
}

}  // namespace

Execution start_execution(const ExecutionConfig& config, Job job, int gpu) {
  reuse_freed_memory();
  at::globalContext().setFlushDenormal(true);  // Worker threads inherit this as they start.
  if (config.threads > 0) {
    at::set_num_threads(static_cast<int>(config.threads));
  }
  if (config.deterministic) {
    setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", /*overwrite=*/0);
    at::globalContext().setDeterministicAlgorithms(true, /*warn_only=*/false);
    at::globalContext().setDeterministicFillUninitializedMemory(false);
  }

  Execution execution{choose_device(config.device, gpu)};
  const bool on_gpu = execution.device.is_cuda();
  if (config.precision == "bfloat16" ||
      (config.precision == "auto" && on_gpu && job == Job::kTraining)) {
    execution.context.dtype = torch::kBFloat16;
  }
  const bool fused_by_default = !on_gpu && execution.context.dtype == torch::kFloat32;
  if (config.kernels == "reference" || (config.kernels == "auto" && !fused_by_default)) {
    execution.context.kernels = Kernels::kReference;
  }
  return execution;
}

std::string Execution::summary() const {
  return fmt::format("{}, {}, {} kernels",
                     device.is_cuda() ? device.str()
                                      : fmt::format("cpu ({} thread{})", at::get_num_threads(),
                                                    at::get_num_threads() == 1 ? "" : "s"),
                     context.dtype == torch::kBFloat16 ? "bfloat16" : "float32",
                     context.kernels == Kernels::kFused ? "fused" : "reference");
}

void Execution::synchronize() const {
  if (device.is_cuda()) {
    torch::cuda::synchronize(device.index());
  }
}

void work_alone() {
  at::internal::lazy_init_num_threads();  // Or the first operation would undo the next line.
  omp_set_num_threads(1);
}

}  // namespace pleat
