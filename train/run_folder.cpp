#include "train/run_folder.h"

#include <cstring>
#include <fstream>

#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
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
                               "train.steps",
                               "train.minutes",
                               "train.checkpoint_every",
                               "train.keep_checkpoints",
                               "train.validate_every",
                               "train.activation_gib",
                               "train.cuda_graphs"};

template <typename Number>
Number stored_number(const TensorFile& file, const std::string& key) {
  const auto text = file.metadata.find(key);
  const auto number =
      text == file.metadata.end() ? std::nullopt : parse_number<Number>(text->second);
  if (!number) {
    fail("{}: not a checkpoint: it has no {}", file.path, key);
  }
  return *number;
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
    require_unused(path);
    return;
  }
  for (const std::string& key : Settings(config).differences(Settings(*earlier))) {
    if (std::ranges::count(kFreeKeys, key) == 0 && !key.starts_with("predict.")) {
      fail("{}: already holds a run with another {}; choose another --out", path, key);
    }
  }
}

RunFolder::RunFolder(Path path, RunConfig config)
    : path_(std::move(path)), config_(std::move(config)), metrics_(nullptr, std::fclose) {
  check(path_, config_);
  fs::create_directories(path_);
  metrics_.reset(std::fopen((path_ / kMetricsFile).c_str(), "a"));
  if (!metrics_) {
    fail("{}: cannot write: {}", path_ / kMetricsFile, std::strerror(errno));
  }
  if (flock(fileno(metrics_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("{}: another run is using this folder", path_);
  }
  write_file(path_ / kConfigFile, Settings(config_).yaml());
}

Position RunFolder::restore(const Optimizer& optimizer) {
  Position position;
  if (const std::vector<Path> checkpoints = list_checkpoints(path_); !checkpoints.empty()) {
    const TensorFile file = read_safetensors(checkpoints.back());
    for (const auto& [name, tensor] : optimizer.state()) {
      tensor.copy_(file.at(name, tensor.sizes()));
    }
    position = {stored_number<int64_t>(file, "step"), stored_number<double>(file, "seconds")};
  } else if (!fs::is_empty(path_ / kMetricsFile)) {
    const Path kept = path_ / fmt::format("metrics-{}.jsonl", std::time(nullptr));
    fs::copy_file(path_ / kMetricsFile, kept);
    note("{} has no checkpoint, so the run starts over; its rows so far are in {}", path_, kept);
  }
  std::ifstream rows(path_ / kMetricsFile);
  size_t kept = 0;
  std::string row;
  for (int64_t step = 0; step < position.step && std::getline(rows, row) && !rows.eof(); ++step) {
    kept += row.size() + 1;
  }
  fs::resize_file(path_ / kMetricsFile, kept);
  return position;
}

void RunFolder::save(const Optimizer& optimizer, Position position) {
  fsync(fileno(metrics_.get()));
  TensorFile file = to_file({config_.card, {.tensors = optimizer.state()}},
                            WeightsFormat::kSafetensors, checkpoint_path(path_, position.step));
  file.metadata["step"] = fmt::to_string(position.step);
  file.metadata["seconds"] = fmt::to_string(position.seconds);
  write_safetensors(file);

  const std::vector<Path> checkpoints = list_checkpoints(path_);
  for (int64_t old = 0; old < std::ssize(checkpoints) - config_.train.keep_checkpoints; ++old) {
    fs::remove(checkpoints[old]);
  }
}

void RunFolder::replace_last(std::string_view row) {
  fs::resize_file(path_ / kMetricsFile, fs::file_size(path_ / kMetricsFile) - last_row_size_);
  record(row);
}

void RunFolder::record(std::string_view row) {
  last_row_size_ = row.size() + 1;
  fmt::print(metrics_.get(), "{}\n", row);
  if (std::fflush(metrics_.get()) != 0) {
    fail("{}: cannot write: {}", path_ / kMetricsFile, std::strerror(errno));
  }
}

}  // namespace pleat
