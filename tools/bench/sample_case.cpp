#include <unistd.h>

#include "data/cache.h"
#include "data/features.h"
#include "tools/bench/synthetic.h"
#include "tools/bench/workloads.h"

namespace pleat::bench {

Workload sample(const Options& options) {
  work_alone();
  const std::shared_ptr<const CacheEntry> entry(
      new CacheEntry(fmt::format("benchmark {}", getpid()), {Path()}), [](const CacheEntry* used) {
        used->remove();
        delete used;
      });
  entry->write(synthetic_example(options.residues.value_or(300), 2048, 0, Seed()));
  const auto run = [entry, number = uint64_t{0}]() mutable {
    const std::optional<Example> example = entry->read();
    TORCH_CHECK(example, "the cache lost the benchmark's chain");
    make_batch(*example, {.templates = 0},
               {.seed = Seed(number++), .passes = 4, .crop_size = 256, .pad = true});
  };
  return {run};
}

}  // namespace pleat::bench
