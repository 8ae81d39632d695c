#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

namespace indicators {
class ProgressBar;
}

namespace pleat {

/// Wall-clock time since construction.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Reports a job's progress and the time left on standard error: as a bar on a terminal, and as a
/// line every few seconds in a log file.
class Progress {
 public:
  /// `done` is the share of the job, from 0 to 1, that an earlier run finished.
  explicit Progress(std::string label, double done = 0);
  ~Progress();

  void update(double done, std::string_view status);

 private:
  std::string label_;
  double done_at_start_;
  double last_shown_ = 0;
  Stopwatch stopwatch_;
  std::unique_ptr<indicators::ProgressBar> bar_;
};

}  // namespace pleat
