#include "runtime/allocator.h"

#include <ATen/DeviceAccelerator.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/alignment.h>
#include <malloc.h>
#include <mimalloc.h>
#include <sys/resource.h>

#include "base/memory.h"

namespace pleat {
namespace {

#ifdef PLEAT_SANITIZED  // Sanitizers see neither the bounds nor the reuse of mimalloc's blocks.
void* allocate_block(size_t bytes) { return memalign(c10::gAlignment, bytes); }
constexpr auto block_size = malloc_usable_size;
constexpr auto free_block = free;
#else
void* allocate_block(size_t bytes) { return mi_malloc_aligned(bytes, c10::gAlignment); }
constexpr auto block_size = mi_usable_size;
constexpr auto free_block = mi_free;
#endif

thread_local int64_t bytes_held_by_thread = 0;

void release(void* data) {
  bytes_held_by_thread -= static_cast<int64_t>(block_size(data));
  free_block(data);
}

class ReusingAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    void* data = allocate_block(bytes);
    TORCH_CHECK_WITH(OutOfMemoryError, data != nullptr, "cannot allocate ", bytes, " bytes");
    bytes_held_by_thread += static_cast<int64_t>(block_size(data));
    return {data, data, release, c10::DeviceType::CPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return release; }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

c10::CachingAllocator::Stat allocator_statistics(c10::Device device) {
  return at::accelerator::getDeviceStats(device.index()).allocated_bytes.front();
}

}  // namespace

void reuse_freed_memory() {
  constexpr long kNever = -1;
  mi_option_set(mi_option_purge_delay, kNever);
  static ReusingAllocator allocator;
  c10::SetCPUAllocator(&allocator, /*priority=*/1);
}

int64_t allocated_bytes(c10::Device device) {
  return device.is_cuda() ? allocator_statistics(device).current : bytes_held_by_thread;
}

int64_t memory_limit_bytes(c10::Device device) {
  return device.is_cuda()
             ? static_cast<int64_t>(at::accelerator::getMemoryInfo(device.index()).second)
             : host_memory_limit();
}

double peak_mib(c10::Device device) {
  if (device.is_cuda()) {
    return static_cast<double>(allocator_statistics(device).peak) / (1 << 20);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace pleat
