#include "runtime/allocator.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/alignment.h>
#include <mimalloc.h>
#include <sys/resource.h>

namespace pleat {
namespace {

class ReusingAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    void* data = mi_malloc_aligned(bytes, c10::gAlignment);
    TORCH_CHECK_WITH(OutOfMemoryError, data != nullptr, "cannot allocate ", bytes, " bytes");
    return {data, data, mi_free, c10::DeviceType::CPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return mi_free; }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

}  // namespace

void reuse_freed_memory() {
  constexpr long kNever = -1;
  mi_option_set(mi_option_purge_delay, kNever);
  static ReusingAllocator allocator;
  c10::SetCPUAllocator(&allocator, /*priority=*/1);
}

double peak_resident_mib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace pleat
