#pragma once

#include <cstdint>
#include <functional>

namespace pleat {

inline constexpr int kMostThreads = 1024;

/// Calls work(0) to work(count - 1) on this thread and `threads - 1` others. 0 threads is every
/// core, or $OMP_NUM_THREADS. Once a call throws, no more start, and its exception is passed on.
void parallel_for(size_t count, int64_t threads, const std::function<void(size_t)>& work);

/// `threads`, or for 0 as many of the default as fit half the memory with `bytes_each`; at least 1.
int64_t threads_that_fit(int64_t threads, int64_t bytes_each);

}  // namespace pleat
