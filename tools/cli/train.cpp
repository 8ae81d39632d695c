#include <atomic>
#include <csignal>
#include <mutex>

#include "base/log.h"
#include "tools/cli/commands.h"
#include "train/trainer.h"

namespace pleat::cli {
namespace {

std::atomic<bool> stop_requested = false;

/// A signal asks for a checkpoint. A second Ctrl-C ends the process at once; schedulers and
/// launchers may well send the others twice.
void request_stop(int signal) {
  stop_requested = true;
  if (signal == SIGINT) {
    std::signal(signal, SIG_DFL);
  }
}

/// Until this is first called there is nothing to save, and a signal ends the process as usual.
bool should_stop() {
  static std::once_flag listening;
  std::call_once(listening, [] {
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
      std::signal(signal, request_stop);
    }
  });
  return stop_requested;
}

struct Train {
  Path config_file;
  Path out;
  std::vector<std::string> overrides;

  void declare(CLI::App& parser) {
    parser.add_option("config", config_file, "A YAML file, or a preset such as small")->required();
    parser.add_option("overrides", overrides,
                      "key=value settings, applied after the file: data.root, train.steps, threads "
                      "and the rest of docs/training.md");
    parser.add_option("--out", out, "The run's folder; the same command resumes it")->required();
  }

  void run() const {
    std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
    const Ranks ranks;
    RunSetup setup = read_setup(config_file, overrides, out);
    const TrainConfig& config = setup.config.train;
    if (!config.optimizer.freeze.empty() && config.initial_weights.empty()) {
      note("what train.freeze names will stay random; to fine-tune, add train.initial_weights=W");
    }
    train(std::move(setup), out, ranks, should_stop);
  }
};

}  // namespace

void add_train(CLI::App& app) {
  add_command<Train>(app, "train", "Train a model",
                     "pleat train small data.root=DATA train.minutes=30 --out RUN");
}

}  // namespace pleat::cli
