#include "predict/job.h"

#include "base/disk_error.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "bio/assembly_writer.h"
#include "predict/folder_names.h"

namespace pleat {
namespace {

/// A target, and how far it has come.
struct Task {
  const Target* target;
  Path folder;
  Request request;
  int64_t length;
  std::vector<bool> lacks;  ///< For each set of weights, whether a model was missing at the start
  bool has_failed = false;
};

/// Logs why `work` fails, if it does. A failing disk ends the job, as it would fail every target.
bool attempt(const Task& task, const std::function<void()>& work) {
  constexpr std::string_view kNoMemory =
      "out of memory; lower predict.extra_rows or, on a GPU, use precision=bfloat16";
  try {
    work();
    return true;
  } catch (const DiskError&) {
    throw;
  } catch (const InputError& error) {
    note("{}", error.what());
  } catch (const c10::OutOfMemoryError&) {
    note("{}: {}", task.folder, kNoMemory);
  } catch (const std::bad_alloc&) {
    note("{}: {}", task.folder, kNoMemory);
  } catch (const c10::Error& error) {
    note("{}: {}", task.folder, lines(error.what_without_backtrace()).front());
  } catch (const std::exception& error) {
    note("{}: {}", task.folder, error.what());
  }
  return false;
}

class JobRunner {
 public:
  JobRunner(const PredictionJob& job, WeightsSets& weights) : job_(job), weights_(weights) {}

  Tally run() && {
    plan();
    // The system may kill a job for the memory of one target. So short targets come first, and a
    // later job finishes them, with all weights, before it tries that one again.
    std::ranges::stable_sort(tasks_, {}, &Task::length);
    const auto risky = std::ranges::lower_bound(tasks_, interrupted_length_, {}, &Task::length);
    for (const std::span<Task> round :
         {std::span(tasks_.begin(), risky), std::span(risky, tasks_.end())}) {
      for (size_t set = 0; set < weights_.origins().size(); ++set) {
        run_set(round, set);
      }
    }
    tally_.failed = std::ranges::count(tasks_, true, &Task::has_failed);
    return tally_;
  }

 private:
  void check(const Target& target) const {
    for (size_t set = 0; set < weights_.origins().size(); ++set) {
      if (target.has_molecules && !weights_.abilities()[set].takes_molecules) {
        fail("{}: '{}' has more than plain proteins, but {} has no diffusion head", target.file,
             target.name, weights_.origins()[set].weights);
      }
      if (target.chains.size() > 1 && !weights_.abilities()[set].takes_complexes) {
        fail("{}: '{}' has {} chains, but {} is a monomer model; give multimer weights",
             target.file, target.name, target.chains.size(), weights_.origins()[set].weights);
      }
    }
    if (target.has_molecules && job_.relaxer) {
      fail("{}: '{}' has more than plain proteins, which --relax cannot take", target.file,
           target.name);
    }
    if (job_.extension != ".cif") {
      bio::require_format_for(outline_of(*target.load()),
                              job_.out / safe_file_name(target.name) / ("model" + job_.extension));
    }
  }

  void plan() {
    std::ranges::for_each(job_.targets, [&](const Target& target) { check(target); });
    const std::vector<Path> folders = choose_folders(job_.targets, job_.out);
    std::vector<std::pair<Path, Scores>> finished;
    for (size_t index = 0; const Target& target : job_.targets) {
      Task task{&target,
                folders[index++],
                {target.name, target.digest, weights_.origins(),
                 target.seeds.empty() ? job_.seeds : target.seeds, job_.extension,
                 job_.relaxer != nullptr},
                report::total_length(target.chains)};
      ResultFolder folder(task.folder, task.request);
      if (folder.is_finished()) {
        finished.emplace_back(folder.best_model(), folder.best_scores());
        continue;
      }
      // A folder that another job holds is checked in its turn.
      if (folder.is_begun() && folder.lock(/*waits=*/false) && folder.was_interrupted()) {
        interrupted_length_ = std::min(interrupted_length_, task.length);
      }
      for (const Origin& origin : weights_.origins()) {
        task.lacks.push_back(!folder.missing_seeds(origin).empty());
        work_ += task.lacks.back() ? work_of(task) : 0;
      }
      tasks_.push_back(task);
    }
    std::filesystem::create_directories(job_.out);
    tally_.skipped = std::ssize(finished);
    for (const auto& [model, scores] : finished) {
      job_.on_result(model, scores);
    }
  }

  /// Targets that another job holds are left until the others are done, so two jobs share the work.
  void run_set(std::span<Task> tasks, size_t set) {
    const auto needs_set = [&](const Task& task) { return task.lacks[set]; };
    const Sampler* sampler = std::ranges::any_of(tasks, needs_set) ? &weights_.load(set) : nullptr;
    const bool is_last = set + 1 == weights_.origins().size();
    std::vector<Task*> pending;
    for (Task& task : tasks) {
      if (needs_set(task) || is_last) {
        pending.push_back(&task);
      }
    }
    for (const bool waits : {false, true}) {
      for (Task* task : std::exchange(pending, {})) {
        task->has_failed |= !attempt(*task, [&] {
          ResultFolder folder(task->folder, task->request);
          if (!folder.lock(waits)) {
            pending.push_back(task);
            return;
          }
          if (needs_set(*task)) {
            task->has_failed |= !attempt(*task, [&] { compute(*task, folder, set, *sampler); });
            done_ += work_of(*task);
            progress_.update(done_ / work_, task->folder.filename().native());
          }
          if (is_last && folder.has_any()) {
            finish(*task, folder);
          }
        });
      }
    }
  }

  void compute(const Task& task, ResultFolder& folder, size_t set, const Sampler& sampler) const {
    const Origin& origin = weights_.origins()[set];
    std::shared_ptr<const TargetInput> input;
    for (const int64_t seed : folder.missing_seeds(origin)) {
      folder.add(origin, seed, [&] {
        input = input ? input : task.target->load();
        std::vector<Candidate> candidates = sampler(*input, seed);
        if (!folder.has_any()) {
          const report::Subject subject{task.target->name, task.target->chains,
                                        candidates.front().unit()};
          write_file(task.folder / "coverage.svg", coverage_picture(subject, *input));
        }
        return candidates;
      });
    }
  }

  void finish(const Task& task, ResultFolder& folder) {
    folder.rank();
    job_.on_result(folder.best_model(), folder.best_scores());
    if (job_.relaxer && !attempt(task, [&] { folder.relax(job_.relaxer); })) {
      ++tally_.unrelaxed;
    }
  }

  /// In proportion to the pairs of residues.
  static double work_of(const Task& task) { return static_cast<double>(task.length * task.length); }

  const PredictionJob& job_;
  WeightsSets& weights_;
  std::vector<Task> tasks_;
  int64_t interrupted_length_ = std::numeric_limits<int64_t>::max();
  double work_ = 0;
  double done_ = 0;
  Progress progress_{"predicting"};
  Tally tally_;
};

}  // namespace

Tally run_job(const PredictionJob& job, WeightsSets& weights) {
  return JobRunner(job, weights).run();
}

}  // namespace pleat
