#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <vector>

#include <sched.h>

#include "base/memory.h"
#include "base/text.h"

namespace pleat {
namespace {

/// OpenMP is not asked. Under $OMP_PROC_BIND it would tie this thread to one core, and with it
/// every thread and program that this one starts.
int64_t default_threads() {
  if (const char* levels = std::getenv("OMP_NUM_THREADS")) {
    const int64_t outermost = parse_number<int64_t>(trim(split(levels, ',').front())).value_or(0);
    if (outermost > 0) {
      return outermost;
    }
  }
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : kMostThreads;
}

}  // namespace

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
  const size_t team = std::min<size_t>(count, threads == 0 ? default_threads() : threads);
  std::vector<std::future<void>> others;
  for (size_t thread = 1; thread < team; ++thread) {
    others.push_back(std::async(std::launch::async, take_turns));
  }
  take_turns();
  std::ranges::for_each(others, &std::future<void>::get);
}

int64_t threads_that_fit(int64_t threads, int64_t bytes_each) {
  const int64_t fitting = host_memory_limit() / 2 / std::max<int64_t>(bytes_each, 1);
  return threads > 0 ? threads : std::clamp<int64_t>(fitting, 1, default_threads());
}

}  // namespace pleat
