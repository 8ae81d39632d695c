#include "train/run_folder.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "report/training_report.h"
#include "weights/checkpoints.h"
#include "weights/safetensors.h"

namespace pleat {
namespace {

namespace fs = std::filesystem;

constexpr const char* kConfigFile = "config.yaml";
constexpr const char* kMetricsFile = "metrics.jsonl";

/// These change how long, where or how fast a run computes, but not what.
constexpr std::array kFreeKeys{"device",
                               "kernels",
                               "threads",
                               "deterministic",
                               "data.workers",
                               "data.max_skipped",
                               "train.steps",
                               "train.minutes",
                               "train.checkpoint_every",
                               "train.keep_checkpoints",
                               "train.validate_every",
                               "train.activation_gib",
                               "train.cuda_graphs"};

std::string stored_text(const TensorFile& file, const std::string& key) {
  const auto text = file.metadata.find(key);
  return text == file.metadata.end() ? "" : text->second;
}

template <typename Number>
Number stored_number(const TensorFile& file, const std::string& key) {
  const auto number = parse_number<Number>(stored_text(file, key));
  if (!number) {
    fail("{}: not a checkpoint: it has no {}", file.path, key);
  }
  return *number;
}

/// What replace_file leaves when its process is killed.
bool is_partial(const Path& file) {
  return file.filename().string().starts_with(".pleat-") && file.extension() == ".partial";
}

/// Whether `path` holds only what a run that is killed as it starts can leave.
bool is_false_start(const Path& path) {
  const auto is_trace = [](const Path& file) {
    return is_partial(file) || (file.filename() == kMetricsFile && fs::is_empty(file));
  };
  return fs::is_directory(path) && std::ranges::all_of(fs::directory_iterator(path), is_trace);
}

void remove_partial_files(const Path& folder) {
  std::error_code no_folder;
  for (const Path& file : fs::directory_iterator(folder, no_folder)) {
    if (is_partial(file)) {
      fs::remove(file);
    }
  }
}

/// The first of <stem>-1<extension>, <stem>-2<extension> and so on that does not exist.
Path free_name(const Path& stem, std::string_view extension) {
  for (int number = 1;; ++number) {
    if (Path name = fmt::format("{}-{}{}", stem, number, extension); !fs::exists(name)) {
      return name;
    }
  }
}

Path claim(const Path& path, const RunConfig& config) {
  RunFolder::check(path, config);
  return path / kMetricsFile;
}

}  // namespace

std::optional<RunConfig> RunFolder::read_config(const Path& path) {
  if (!fs::exists(path / kConfigFile) || !fs::exists(path / kMetricsFile)) {
    return std::nullopt;
  }
  RunConfig config;
  Settings(config).read(path / kConfigFile);
  return config;
}

void RunFolder::check(const Path& path, RunConfig config) {
  std::optional<RunConfig> earlier = read_config(path);
  if (!earlier) {
    if (!is_false_start(path)) {
      require_unused(path);
    }
    return;
  }
  if (fs::is_empty(path / kMetricsFile) && list_checkpoints(path).empty()) {
    return;  // It failed before its first step, perhaps because of a setting.
  }
  for (const std::string& key : Settings(config).differences(Settings(*earlier))) {
    if (!std::ranges::contains(kFreeKeys, key) && !key.starts_with("predict.")) {
      fail("{}: already holds a run with another {}; choose another --out", path, key);
    }
  }
}

RunFolder::RunFolder(Path path, RunConfig config, uint64_t data_fingerprint)
    : path_(std::move(path)),
      config_(std::move(config)),
      data_fingerprint_(fmt::format("{:016x}", data_fingerprint)),
      metrics_(claim(path_, config_)) {
  remove_partial_files(path_);
  remove_partial_files(best_checkpoint_path(path_).parent_path());
  write_file(path_ / kConfigFile, Settings(config_).yaml());
}

Position RunFolder::restore(const Optimizer& optimizer) {
  const std::optional<TensorFile> file = read_newest_checkpoint(path_);
  if (!file) {
    if (!fs::is_empty(path_ / kMetricsFile)) {
      const Path kept = free_name(path_ / "metrics", ".jsonl");
      fs::copy_file(path_ / kMetricsFile, kept);
      note("{} has no checkpoint, so the run starts over; its rows so far are in {}", path_, kept);
    }
    metrics_.rewind(0, "");
    return {};
  }
  if (const std::string data = stored_text(*file, "data");
      !data.empty() && data != data_fingerprint_) {
    fail(
        "{}: this run was trained on other chains than data.train now gives; put them back, or "
        "start a new run with train.initial_weights={}",
        path_, path_);
  }
  for (const auto& [name, tensor] : optimizer.state()) {
    tensor.copy_(file->at(name, tensor.sizes()));
  }
  const Position position{stored_number<int64_t>(*file, "step"),
                          stored_number<double>(*file, "seconds")};
  set_aside_after(position.step);
  metrics_.rewind(position.step, stored_text(*file, "metrics"));
  return position;
}

/// Those are damaged, and must not count among the newest few.
void RunFolder::set_aside_after(int64_t step) const {
  for (const Path& file : list_checkpoints(path_)) {
    if (file > checkpoint_path(path_, step)) {
      fs::rename(file, free_name(file.parent_path() / file.stem(), ".damaged"));
    }
  }
}

TensorFile RunFolder::checkpoint(const Optimizer& optimizer, Position position,
                                 const Path& file) const {
  TensorFile checkpoint =
      to_file({config_.card, {.tensors = optimizer.state()}}, WeightsFormat::kSafetensors, file);
  checkpoint.metadata.insert({{"step", fmt::to_string(position.step)},
                              {"seconds", fmt::to_string(position.seconds)},
                              {"data", data_fingerprint_},
                              {"metrics", metrics_.last().dump()}});
  return checkpoint;
}

void RunFolder::save(const Optimizer& optimizer, Position position) {
  metrics_.flush_to_disk();
  write_safetensors(checkpoint(optimizer, position, checkpoint_path(path_, position.step)));
  const std::vector<Path> checkpoints = list_checkpoints(path_);
  for (int64_t old = 0; old < std::ssize(checkpoints) - config_.train.keep_checkpoints; ++old) {
    fs::remove(checkpoints[old]);
  }
}

double RunFolder::read_best_score() const {
  if (const Path file = best_checkpoint_path(path_); fs::exists(file)) {
    try {
      return stored_number<double>(read_safetensors(file), "score");
    } catch (const InputError& error) {
      note("{}; it is replaced", error.what());
    }
  }
  return -1;
}

void RunFolder::save_if_best(const Optimizer& optimizer, Position position, double score) {
  if (!best_score_) {
    best_score_ = read_best_score();
  }
  if (score > *best_score_) {
    TensorFile file = checkpoint(optimizer, position, best_checkpoint_path(path_));
    file.metadata["score"] = fmt::to_string(score);
    write_safetensors(file);
    best_score_ = score;
  }
}

void RunFolder::write_report() const {
  const std::string title = fs::weakly_canonical(path_ / kConfigFile).parent_path().filename();
  write_file(path_ / "report.html", report::training_report(title, read_file(path_ / kMetricsFile),
                                                            read_file(path_ / kConfigFile)));
}

}  // namespace pleat
