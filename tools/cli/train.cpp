#include <csignal>

#include "tools/cli/commands.h"
#include "train/trainer.h"

namespace pleat::cli {
namespace {

std::atomic<bool> stop_requested = false;

/// The first signal asks for a checkpoint; a second one ends the process as usual.
void request_stop(int signal) {
  stop_requested = true;
  std::signal(signal, SIG_DFL);
}

struct Train {
  Path config_file;
  Path out;
  std::vector<std::string> overrides;

  void declare(CLI::App& parser) {
    parser.add_option("config", config_file, "A YAML file, such as configs/small.yaml")->required();
    parser.add_option("overrides", overrides, "key=value settings, applied after the file");
    parser.add_option("--out", out, "The run's folder; the same command resumes it")->required();
  }

  void run() const {
    RunConfig config;
    Settings(config).read(config_file);
    Settings(config).apply(overrides);
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
      std::signal(signal, request_stop);
    }
    train(config, out, stop_requested);
  }
};

}  // namespace

void add_train(CLI::App& app) {
  add_command<Train>(app, "train", "Train a model",
                     "pleat train configs/small.yaml data.root=DATA train.minutes=30 --out RUN");
}

}  // namespace pleat::cli
