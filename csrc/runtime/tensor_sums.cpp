#include "runtime/tensor_sums.h"

#include <future>

#ifdef PLEAT_CUDA
#include <ATen/cuda/CUDAEvent.h>
#include <torch/csrc/cuda/nccl.h>
#endif

namespace pleat {
namespace {

class NoSums final : public TensorSums {
 public:
  void start(const Tensor& /*tensor*/) override {}
  void finish() override {}
};

/// MPI's own non-blocking calls advance only while it is being called, so a thread does the
/// waiting.
class MpiSums final : public TensorSums {
 public:
  explicit MpiSums(const Ranks& ranks) : ranks_(ranks) {}

  void start(const Tensor& tensor) override {
    last_ = std::async(std::launch::async, [this, tensor, previous = std::move(last_)]() mutable {
      if (previous.valid()) {
        previous.get();
      }
      ranks_.sum(std::span(tensor.data_ptr<float>(), tensor.numel()));
    });
  }

  void finish() override {
    if (last_.valid()) {
      last_.get();
    }
  }

 private:
  const Ranks& ranks_;
  std::future<void> last_;
};

#ifdef PLEAT_CUDA
namespace nccl = torch::cuda::nccl;

/// The communicator lasts until the process ends: destroying it could wait for a failed rank.
class NcclSums final : public TensorSums {
 public:
  NcclSums(const Ranks& ranks, torch::Device device)
      : stream_(c10::cuda::getStreamFromPool(/*isHighPriority=*/true, device.index())) {
    nccl::ncclUniqueId id{};
    if (ranks.leads()) {
      nccl::get_unique_id(id);
    }
    ranks.concatenate({id.internal, sizeof id.internal}).copy(id.internal, sizeof id.internal);
    communicator_ = nccl::comm_init_rank(ranks.count(), id, ranks.index());
  }

  void start(const Tensor& tensor) override {
    order(compute_stream(), stream_);
    std::vector<Tensor> tensors{tensor};
    nccl::all_reduce(tensors, tensors, static_cast<int>(nccl::ncclRedOp::Sum), {stream_},
                     {communicator_});
  }

  void finish() override { order(stream_, compute_stream()); }

 private:
  c10::cuda::CUDAStream compute_stream() const {
    return c10::cuda::getCurrentCUDAStream(stream_.device_index());
  }

  static void order(c10::cuda::CUDAStream first, c10::cuda::CUDAStream second) {
    at::cuda::CUDAEvent event;
    event.record(first);
    event.block(second);
  }

  c10::cuda::CUDAStream stream_;
  nccl::ncclComm_t communicator_ = nullptr;
};
#endif

}  // namespace

std::unique_ptr<TensorSums> TensorSums::make(const Ranks& ranks,
                                             [[maybe_unused]] torch::Device device) {
  if (ranks.count() == 1) {
    return std::make_unique<NoSums>();
  }
#ifdef PLEAT_CUDA
  if (device.is_cuda()) {
    return std::make_unique<NcclSums>(ranks, device);
  }
#endif
  return std::make_unique<MpiSums>(ranks);
}

}  // namespace pleat
