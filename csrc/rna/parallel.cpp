#include "rna/parallel.h"

#include <exception>

#include <omp.h>

namespace pleat::rna {

void parallel_for(size_t count, int64_t threads, const std::function<void(size_t)>& work) {
  const int team = threads == 0 ? omp_get_max_threads() : static_cast<int>(threads);
  std::exception_ptr error;
#pragma omp parallel for schedule(dynamic) num_threads(team)
  for (size_t i = 0; i < count; ++i) {
    try {
      work(i);
    } catch (...) {
#pragma omp critical
      error = std::current_exception();
    }
  }
  if (error) {
    std::rethrow_exception(error);
  }
}

}  // namespace pleat::rna
