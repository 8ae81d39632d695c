#pragma once

#include <cstdint>
#include <functional>

namespace pleat::rna {

inline constexpr int kMostThreads = 1024;

/// Calls work(0) to work(count - 1) on `threads` threads (0 for every core), and passes on an
/// exception if there is one.
void parallel_for(size_t count, int64_t threads, const std::function<void(size_t)>& work);

}  // namespace pleat::rna
