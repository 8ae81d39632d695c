#include "weights/checkpoints.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace pleat {

Path checkpoint_path(const Path& run, int64_t step) {
  return run / "checkpoints" / fmt::format("step-{:09}.safetensors", step);
}

std::vector<Path> list_checkpoints(const Path& run) {
  std::vector<Path> found;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(run / "checkpoints", no_folder)) {
    const Path& file = entry.path();
    const std::string name = file.stem().string();
    const auto step = parse_number<int64_t>(name.substr(name.find('-') + 1));
    if (step && file == checkpoint_path(run, *step)) {  // A user's copies are not the run's.
      found.push_back(file);
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace pleat
