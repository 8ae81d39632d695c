#include "train/trainer.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "data/prefetcher.h"
#include "eval/evaluate.h"
#include "train/backpropagator.h"
#include "train/run_folder.h"
#include "train/setup.h"

namespace pleat {
namespace {

/// Reading a result waits for a GPU, so there they are read this many steps at a time.
constexpr size_t kStepsBetweenReads = 10;
constexpr int kMostSkippedInARow = 10;

class Trainer {
 public:
  Trainer(const RunConfig& config, const Path& run)
      : config_(config),
        execution_(start_execution(config.execution, Job::kTraining)),
        uses_graphs_(config.train.cuda_graphs && execution_.device.is_cuda()),
        model_(initial_model(config, run, execution_.device)),
        splits_(prepared_splits(config)),
        optimizer_(*model_, config.train.optimizer),
        backpropagate_(model_, config.loss, execution_, config.train.activation_gib,
                       uses_graphs_ ? make_graph_recorder() : nullptr),
        folder_(run, config),
        position_(folder_.restore(optimizer_)) {}

  void run(const std::atomic<bool>& stop) {
    const TrainConfig& train = config_.train;
    if (done() >= 1) {
      note("the run is complete at step {}; raise train.steps or train.minutes to go on",
           position_.step);
      return;
    }
    describe(splits_, config_.loss);
    note("{} parameters on {}; starting at step {}", count_parameters(*model_),
         execution_.summary(), position_.step + 1);
    Prefetcher<Sample> loader([this](int64_t number) { return load(number); },
                              position_.step * train.batch_size, train.steps * train.batch_size,
                              config_.data.workers);
    Progress progress("training", done());
    const Stopwatch stopwatch;
    const double earlier_seconds = position_.seconds;
    for (bool is_last = false; !is_last;) {
      pending_.push_back(step(loader));
      position_.seconds = pending_.back().position.seconds = earlier_seconds + stopwatch.seconds();
      is_last = done() >= 1 || stop;
      const bool validates = done() >= 1 || position_.step % train.validate_every == 0;
      const bool saves = is_last || position_.step % train.checkpoint_every == 0;
      if (validates || saves || execution_.device.is_cpu() ||
          pending_.size() == kStepsBetweenReads) {
        report_pending();
        progress.update(done(), fmt::format("step {}  loss {:.3f}", position_.step, recent_loss_));
      }
      if (saves) {
        folder_.save(optimizer_, position_);
      }
      if (validates && !splits_.valid.empty()) {
        validate();
      }
    }
    note("{} at step {}, after {:.0f} s; loss {:.3f}", done() >= 1 ? "finished" : "stopped",
         position_.step, position_.seconds, recent_loss_);
  }

 private:
  struct StepResult {
    Position position;
    std::vector<std::string> chains;
    Tensor values;  ///< On the device: the mean loss and terms, then the gradient's norm
  };

  /// The share of the run that is done, by steps or by time.
  double done() const {
    const TrainConfig& train = config_.train;
    return std::max(static_cast<double>(position_.step) / static_cast<double>(train.steps),
                    train.minutes > 0 ? position_.seconds / (60 * train.minutes) : 0);
  }

  Sample load(int64_t number) const {
    Sample sample =
        draw_sample(splits_.train, config_, number, /*pad=*/uses_graphs_, splits_.components);
    sample.pin_for(execution_.device);
    return sample;
  }

  StepResult step(Prefetcher<Sample>& loader) {
    StepResult result{.position = {.step = ++position_.step}};
    std::vector<Tensor> losses;
    for (int64_t index = 0; index < config_.train.batch_size; ++index) {
      Sample sample = loader.next();
      result.chains.push_back(sample.name);
      losses.push_back(backpropagate_(std::move(sample)));
    }
    const Tensor norm = optimizer_.step(position_.step, config_.train.batch_size);
    result.values = torch::cat({torch::stack(losses).mean(0), norm.unsqueeze(0)});
    return result;
  }

  void report_pending() {
    for (const StepResult& result : std::exchange(pending_, {})) {
      const Tensor on_host = result.values.cpu();
      const std::span<const float> values = values_of(on_host);
      row_ = {{"step", result.position.step}};
      for (size_t index = 0; const std::string_view name : backpropagate_.names()) {
        row_[name] = values[index++];
      }
      row_["gradient_norm"] = values.back();
      row_["learning_rate"] = config_.train.optimizer.rate_at(result.position.step);
      row_["seconds"] = result.position.seconds;
      folder_.record(row_.dump());
      watch(result, values.front(), values.back());
    }
  }

  void watch(const StepResult& result, double loss, double gradient_norm) {
    if (std::isfinite(gradient_norm)) {
      skipped_in_a_row_ = 0;
      recent_loss_ = std::lerp(recent_loss_, loss, std::max(0.02, 1 / ++losses_seen_));
      return;
    }
    note("step {} is skipped: the gradient of {} is not finite", result.position.step,
         fmt::join(result.chains, ", "));
    if (++skipped_in_a_row_ == kMostSkippedInARow) {
      throw std::runtime_error(
          fmt::format("{} steps in a row were not finite; try a lower train.learning_rate",
                      kMostSkippedInARow));
    }
  }

  /// Scores the averaged weights, in float32 as `pleat eval` does. Whole chains may not fit
  /// where crops do, which is no reason to stop training.
  void validate() {
    AlphaFold averaged(config_.card.model);
    optimizer_.share_average(*averaged);
    Execution execution = execution_;
    execution.context.dtype = torch::kFloat32;
    Predictor predictor(averaged, config_.card.predict, execution, Seed(), splits_.components);
    Scores means;
    try {
      means = evaluate(predictor, splits_.valid).mean();
    } catch (const c10::Error& error) {
      note("step {} is not validated: {}", position_.step,
           lines(error.what_without_backtrace()).front());
      return;
    }

    std::string line = fmt::format("step {}  validation:", position_.step);
    for (const auto& [name, score] : Scores::kColumns) {
      if (const std::optional<double>& mean = means.*score) {
        row_[fmt::format("valid_{}", name)] = *mean;
        line += fmt::format("  {} {:.3f}", name, *mean);
      }
    }
    log_line(line);
    folder_.replace_last(row_.dump());
  }

  const RunConfig& config_;
  Execution execution_;
  bool uses_graphs_;
  AlphaFold model_;
  Splits splits_;
  Optimizer optimizer_;
  Backpropagator backpropagate_;
  RunFolder folder_;
  Position position_;
  std::vector<StepResult> pending_;
  nlohmann::ordered_json row_;  ///< The last row of the metrics
  double recent_loss_ = 0;
  double losses_seen_ = 0;
  int skipped_in_a_row_ = 0;
};

}  // namespace

void train(const RunConfig& config, const Path& run, const std::atomic<bool>& stop) {
  RunFolder::check(run, config);  // Before the data are read, which can take long.
  Trainer(config, run).run(stop);
}

}  // namespace pleat
