#include "ops/cuda/kernels/dropout.h"
#include "ops/cuda/kernels/primitives.h"
#include "ops/dropout_hash.h"

namespace pleat::ops::cuda::kernels {
namespace {

struct DropoutKernel {
  static constexpr int kThreads = 256;
  static constexpr int kResidentBlocks = 4;
  struct Shared {};

  DrawDropout task;

  PLEAT_DEVICE void operator()(Shared& /*shared*/) const {
    const int64_t index = int64_t{block_index()} * kThreads + thread_index();
    if (index >= task.count) {
      return;
    }
    const float factor = is_kept(index, *task.seed + task.site, task.threshold) ? task.factor : 0;
    if (task.in_bfloat16) {
      static_cast<uint16_t*>(task.factors)[index] = static_cast<uint16_t>(pack(factor, 0));
    } else {
      static_cast<float*>(task.factors)[index] = factor;
    }
  }
};

}  // namespace

void launch(const DrawDropout& arguments) {
  constexpr int kThreads = DropoutKernel::kThreads;
  launch_kernel(DropoutKernel{arguments}, (arguments.count + kThreads - 1) / kThreads);
}

}  // namespace pleat::ops::cuda::kernels
