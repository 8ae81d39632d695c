#include "train/trainer.h"

#include "base/error.h"
#include "base/log.h"
#include "base/progress.h"
#include "predict/predictor.h"
#include "train/run_folder.h"
#include "train/stepper.h"
#include "train/validation.h"
#include "weights/checkpoints.h"

namespace pleat {
namespace {

/// Reading a result waits for a GPU, so there they are read this many steps at a time.
constexpr size_t kStepsBetweenReads = 10;
constexpr int kMostSkippedInARow = 10;
constexpr double kSecondsBetweenReports = 60;

Execution start_rank(ExecutionConfig config, const Ranks& ranks) {
  config.threads = config.threads > 0 ? config.threads : ranks.fair_threads();
  Execution execution = start_execution(config, Job::kTraining, ranks.local_index());
  ranks.require_same("their device", execution.device.is_cuda() ? "a GPU" : "no GPU");
  return execution;
}

Splits agreed_splits(const RunConfig& config, const Ranks& ranks) {
  Splits splits = prepared_splits(config);
  ranks.require_same("their data",
                     fmt::format("{} training chains ({:x}) and {} for validation",
                                 splits.train.size(), splits.fingerprint, splits.valid.size()));
  return splits;
}

/// All ranks run this in step, and only the leader touches the run's folder.
class Trainer {
 public:
  Trainer(const RunConfig& config, std::optional<Weights> initial_weights, const Path& run,
          const Ranks& ranks)
      : config_(config),
        ranks_(ranks),
        stages_(config),
        execution_(start_rank(config.execution, ranks)),
        sums_(TensorSums::make(ranks, execution_.device)),
        model_(initial_model(config, std::move(initial_weights),
                             !ranks.leads() || !list_checkpoints(run).empty(), execution_.device)),
        optimizer_(*model_, config.train.optimizer, Seed(config.seed).at("adapters")),
        splits_(agreed_splits(config, ranks)) {
    if (ranks.leads()) {
      folder_ = std::make_unique<RunFolder>(run, config, splits_.fingerprint);
      position_ = folder_->restore(optimizer_);
    }
    follow_leader();
  }

  void run(const std::function<bool()>& should_stop) {
    const bool is_unscored = folder_ && !folder_->metrics().last().contains(best_score());
    if (any_rank(is_unscored) && position_.step > 0 && validation_is_due()) {
      score();  // The run was killed between this step's checkpoint and its validation.
    }
    if (done() >= 1) {
      note("the run is complete at step {}; raise train.steps or train.minutes to go on",
           position_.step);
    } else {
      should_stop();  // From here on there is something to save.
      describe(splits_, config_.loss);
      note("{} parameters, of which {} learn, on {}{}; starting at step {}",
           count_parameters(*model_), optimizer_.count_learned(),
           ranks_.count() > 1 ? fmt::format("{} ranks of ", ranks_.count()) : "",
           execution_.summary(), position_.step + 1);
      take_steps(should_stop);
      note("{} at step {}, after {:.0f} s; loss {:.3f}{}", done() >= 1 ? "finished" : "stopped",
           position_.step, position_.seconds, recent_loss_,
           done() >= 1 ? "" : "; the same command goes on from there");
    }
    write_report();
  }

 private:
  /// Gives all ranks the leader's state and position, as sums to which the others add zero.
  void follow_leader() {
    for (const auto& [name, tensor] : optimizer_.state()) {
      sums_->start(ranks_.leads() ? tensor : tensor.zero_());
      sums_->finish();
    }
    std::array position{static_cast<double>(position_.step), position_.seconds};
    ranks_.sum(position);
    position_ = {std::llround(position[0]), position[1]};
  }

  /// The best checkpoint is the one with the highest of this.
  const char* best_score() const {
    return config_.card.model.diffuses() ? "valid_lddt_assembly" : "valid_lddt_ca";
  }

  bool any_rank(bool holds) const { return !ranks_.concatenate(holds ? "1" : "").empty(); }

  /// The share of the run that is done, by steps or by time.
  double done() const {
    const TrainConfig& train = config_.train;
    return std::max(static_cast<double>(position_.step) / static_cast<double>(train.steps),
                    train.minutes > 0 ? position_.seconds / (60 * train.minutes) : 0);
  }

  bool validation_is_due() const {
    return !splits_.valid.empty() &&
           (done() >= 1 || position_.step % config_.train.validate_every == 0);
  }

  void take_steps(const std::function<bool()>& should_stop) {
    Stepper stepper({stages_, splits_, execution_, ranks_, *sums_, model_, optimizer_},
                    position_.step);
    Progress progress("training", done());
    const Stopwatch stopwatch;
    const double earlier_seconds = position_.seconds;
    std::vector<std::pair<StepResult, double>> pending;
    for (bool is_last = false; !is_last;) {
      StepResult result = stepper.next();
      // All must stop together, so all go by the leader's clock.
      std::array news{ranks_.leads() ? stopwatch.seconds() : 0, should_stop() ? 1. : 0.};
      ranks_.sum(news);
      position_ = {result.step, earlier_seconds + news[0]};
      pending.emplace_back(std::move(result), position_.seconds);

      const bool is_stopped = news[1] > 0 && done() < 1;
      is_last = is_stopped || done() >= 1;
      const bool validates = validation_is_due() && !is_stopped;
      const bool saves = is_last || position_.step % config_.train.checkpoint_every == 0;
      if (validates || saves || execution_.device.is_cpu() ||
          pending.size() == kStepsBetweenReads) {
        for (const auto& [step, seconds] : std::exchange(pending, {})) {
          record(step, seconds);
        }
        progress.update(done(), fmt::format("step {}  loss {:.3f}", position_.step, recent_loss_));
      }
      // Weights that give no finite gradient must not push the good checkpoints out.
      if (folder_ && saves && (is_last || skipped_in_a_row_ == 0)) {
        folder_->save(optimizer_, position_);
      }
      if (validates) {
        score();
      }
      if (since_report_.seconds() > kSecondsBetweenReports && (saves || validates)) {
        write_report();
      }
    }
  }

  void record(const StepResult& result, double seconds) {
    const Tensor on_host = result.values.cpu();
    const std::span<const float> values = values_of(on_host);
    if (folder_) {
      MetricsRow row{{"step", result.step}};
      for (size_t index = 0; const std::string_view name : result.names) {
        row[name] = values[index++];
      }
      row["learning_rate"] = config_.train.optimizer.rate_at(result.step);
      row["seconds"] = seconds;
      folder_->metrics().add(row);
    }
    if (std::isfinite(values.back())) {
      skipped_in_a_row_ = 0;
      recent_loss_ = std::lerp(recent_loss_, values.front(), std::max(0.02, 1 / ++losses_seen_));
      return;
    }
    note("step {} is skipped: the gradient of {} is not finite", result.step, suspects(result));
    if (++skipped_in_a_row_ == kMostSkippedInARow) {
      throw std::runtime_error(fmt::format(
          "{} steps in a row were not finite; check the chains named above, or start a new run "
          "from a checkpoint with train.initial_weights and a lower train.learning_rate",
          kMostSkippedInARow));
    }
  }

  /// The step's chains whose loss is not finite or, if there is none, all its chains.
  std::string suspects(const StepResult& result) const {
    const Tensor losses = result.losses.cpu().contiguous();
    const bool has_culprit = any_rank(!losses.isfinite().all().item<bool>());
    std::string names;
    for (size_t index = 0; const float loss : values_of(losses)) {
      const std::string& chain = result.chains[index++];
      names += has_culprit && std::isfinite(loss) ? "" : ", " + chain;
    }
    return ranks_.concatenate(names).substr(2);
  }

  void score() {
    const MetricsRow scores =
        validate(optimizer_, config_.card, splits_, execution_, ranks_, position_.step);
    if (folder_ && scores.contains(best_score())) {
      folder_->save_if_best(optimizer_, position_, scores[best_score()]);
      folder_->metrics().amend(scores);
    }
  }

  void write_report() {
    if (folder_) {
      folder_->write_report();
    }
    since_report_ = {};
  }

  const RunConfig& config_;
  const Ranks& ranks_;
  Stages stages_;
  Execution execution_;
  std::unique_ptr<TensorSums> sums_;
  AlphaFold model_;
  Optimizer optimizer_;
  Splits splits_;
  std::unique_ptr<RunFolder> folder_;  ///< The leader's alone
  Position position_;
  Stopwatch since_report_;
  double recent_loss_ = 0;
  double losses_seen_ = 0;
  int skipped_in_a_row_ = 0;
};

}  // namespace

void train(RunSetup setup, const Path& run, const Ranks& ranks,
           const std::function<bool()>& should_stop) {
  const RunConfig& config = setup.config;
  if (config.train.batch_size % ranks.count() != 0) {
    fail("train.batch_size is {}, which {} ranks cannot share evenly; set it to a multiple of {}",
         config.train.batch_size, ranks.count(), ranks.count());
  }
  if (config.train.cuda_graphs && config.card.model.multimer) {
    fail(
        "train.cuda_graphs cannot record a step of model.multimer, whose loss matches identical "
        "chains on the host; set train.cuda_graphs=false");
  }
  require_data_folder(config);  // Before the weights are drawn, which takes seconds.
  if (ranks.leads()) {
    RunFolder::check(run, config);  // Before the data are read, which can take long.
  }
  Trainer(config, std::move(setup.initial_weights), run, ranks).run(should_stop);
}

}  // namespace pleat
