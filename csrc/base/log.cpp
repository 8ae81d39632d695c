#include "base/log.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdio>

#include <unistd.h>

namespace pleat {
namespace {

std::atomic<bool> muted = false;

}  // namespace

void mute_log(bool is_muted) { muted = is_muted; }

bool logs_to_terminal() { return !muted && isatty(STDERR_FILENO) != 0; }

void log_line(std::string_view line) {
  if (muted) {
    return;
  }
  std::string text(line);
  std::ranges::replace_if(text, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  constexpr std::string_view kEraseProgressBar = "\r\033[K";
  fmt::print(stderr, "{}{}\n", logs_to_terminal() ? kEraseProgressBar : "", text);
}

}  // namespace pleat
