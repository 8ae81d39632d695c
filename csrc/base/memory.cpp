#include "base/memory.h"

#include <fstream>

#include <unistd.h>

#include "base/files.h"

namespace pleat {

int64_t host_memory_limit() {
  int64_t limit = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    Path version2 = "/sys/fs/cgroup";
    Path version1 = version2 / "memory";
    for (const Path& part : Path(".") / Path(line.substr(line.rfind(':') + 1)).relative_path()) {
      for (const Path& file :
           {(version2 /= part) / "memory.max", (version1 /= part) / "memory.limit_in_bytes"}) {
        if (int64_t bytes = 0; std::ifstream(file) >> bytes) {
          limit = std::min(limit, bytes);
        }
      }
    }
  }
  return limit;
}

}  // namespace pleat
