#include "weights/size_limits.h"

#include <algorithm>

#include "base/error.h"

namespace pleat {

uint64_t tensor_file_size(const Path& path) {
  constexpr uint64_t kLargest = uint64_t{64} << 30;
  require_file(path);
  const uint64_t size = std::filesystem::file_size(path);
  if (size > kLargest) {
    fail("{}: the file is larger than the limit of {} GiB", path, kLargest >> 30);
  }
  return size;
}

void require_small_index(const Path& path, uint64_t size) {
  constexpr uint64_t kLargest = 16 << 20;
  if (size > kLargest) {
    fail("{}: the index of tensors is larger than the limit of {} MiB", path, kLargest >> 20);
  }
}

uint64_t largest_inflated_size(uint64_t size) {
  constexpr uint64_t kBestRatioOfDeflate = 1032;
  constexpr uint64_t kForFeatures = uint64_t{4} << 30;  // They are sparse; weights hardly shrink.
  return std::min(kBestRatioOfDeflate * size, std::max(kForFeatures, 4 * size));
}

}  // namespace pleat
