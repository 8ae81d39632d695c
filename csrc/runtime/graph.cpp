#include "runtime/graph.h"

#ifdef PLEAT_CUDA
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#endif

namespace pleat {

#ifdef PLEAT_CUDA
namespace {

class CudaGraphRecorder final : public GraphRecorder {
 public:
  void warm_up(const Work& work) override {
    const c10::cuda::CUDAStreamGuard guard(stream_);
    c10::cuda::device_synchronize();
    work();
    c10::cuda::device_synchronize();
  }

  Work record(const Work& work) override {
    const c10::cuda::CUDAStreamGuard guard(stream_);
    c10::cuda::device_synchronize();
    c10::cuda::CUDACachingAllocator::emptyCache();  // The graphs' pool cannot use cached blocks.
    const auto graph = std::make_shared<at::cuda::CUDAGraph>();
    // Thread-local mode lets the loader's threads go on pinning memory meanwhile.
    graph->capture_begin(pool_, cudaStreamCaptureModeThreadLocal);
    work();
    graph->capture_end();
    return [graph] { graph->replay(); };
  }

 private:
  c10::cuda::CUDAStream stream_ = c10::cuda::getStreamFromPool();
  at::cuda::MempoolId_t pool_ = at::cuda::graph_pool_handle();
};

}  // namespace

std::unique_ptr<GraphRecorder> make_graph_recorder() {
  return std::make_unique<CudaGraphRecorder>();
}
#else
std::unique_ptr<GraphRecorder> make_graph_recorder() { return nullptr; }
#endif

}  // namespace pleat
