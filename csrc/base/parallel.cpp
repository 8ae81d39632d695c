#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include <omp.h>

namespace pleat {

void parallel_for(size_t count, int64_t threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) {
        work(index);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  // Not an OpenMP region, within which LibTorch's own would run on one thread.
  const size_t team = std::min<size_t>(count, threads == 0 ? omp_get_max_threads() : threads);
  std::vector<std::future<void>> others;
  for (size_t thread = 1; thread < team; ++thread) {
    others.push_back(std::async(std::launch::async, take_turns));
  }
  take_turns();
  std::ranges::for_each(others, &std::future<void>::get);
}

}  // namespace pleat
