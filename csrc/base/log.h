#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <fmt/std.h>

namespace pleat {

/// Writes one line to standard error. Control characters, which only a user's file can have put
/// there, are shown as spaces.
void log_line(std::string_view line);

template <typename... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
  log_line(fmt::format(format, std::forward<Args>(args)...));
}

/// While muted, nothing is written. Of several processes with one job, one speaks for all.
void mute_log(bool is_muted);

/// Whether standard error is a terminal.
bool logs_to_terminal();

}  // namespace pleat
