#include "base/progress.h"

#include <algorithm>
#include <cmath>
#include <iostream>

#include <indicators/progress_bar.hpp>

#include "base/log.h"

namespace pleat {
namespace {

constexpr double kSecondsBetweenBars = 0.2;
constexpr double kSecondsBetweenLines = 15;

std::string clock_time(double seconds) {
  const auto whole = std::llround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(std::string label, double done)
    : label_(std::move(label)), done_at_start_(done) {
  if (logs_to_terminal()) {
    namespace option = indicators::option;
    bar_ = std::make_unique<indicators::ProgressBar>(
        option::BarWidth{20}, option::PrefixText{label_ + " "}, option::Stream{std::cerr});
  }
}

Progress::~Progress() {
  if (bar_ && last_shown_ > 0) {
    std::cerr << "\r\033[K";
  }
}

void Progress::update(double done, std::string_view status) {
  const double now = stopwatch_.seconds();
  const double interval = bar_ ? kSecondsBetweenBars : kSecondsBetweenLines;
  if (now - last_shown_ < interval || done <= done_at_start_ || done >= 1) {
    return;
  }
  last_shown_ = now;
  const auto percent = static_cast<size_t>(100 * done);
  const double left = now * (1 - done) / (done - done_at_start_);
  const std::string text = fmt::format("{:2}%  {} left  {}", percent, clock_time(left), status);
  if (bar_) {
    bar_->set_option(indicators::option::PostfixText{text});
    bar_->set_progress(percent);
  } else {
    note("{} {}", label_, text);
  }
}

}  // namespace pleat
