#include "weights/checkpoints.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/log.h"
#include "base/text.h"
#include "weights/format_version.h"

namespace pleat {

Path checkpoint_path(const Path& run, int64_t step) {
  return run / "checkpoints" / fmt::format("step-{:09}.safetensors", step);
}

Path best_checkpoint_path(const Path& run) { return run / "checkpoints" / "best.safetensors"; }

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

std::optional<TensorFile> read_newest_checkpoint(const Path& run, const NameFilter& wanted) {
  std::vector<std::string> faults;
  for (std::vector<Path> paths = list_checkpoints(run); !paths.empty(); paths.pop_back()) {
    try {
      TensorFile file = read_safetensors(paths.back(), wanted);
      for (const std::string& fault : faults) {
        note("skipping a damaged checkpoint and using {}: {}", file.path.filename(), fault);
      }
      return file;
    } catch (const NewerFormatError&) {
      throw;
    } catch (const InputError& error) {
      faults.emplace_back(error.what());
    }
  }
  if (!faults.empty()) {
    fail("{}: every checkpoint is damaged; the newest is {}", run, faults.front());
  }
  return std::nullopt;
}

}  // namespace pleat
