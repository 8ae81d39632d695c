#pragma once

#include <functional>
#include <span>

#include "tools/cli/commands.h"

namespace pleat::cli {

using AddCommand = std::function<void(CLI::App&)>;

/// Runs the one of `commands` that the arguments name, and returns the exit status.
int run_command(std::span<char*> arguments, std::initializer_list<AddCommand> commands);

/// The status that `run` returns. What it throws becomes one line and a status of failure.
int reporting_errors(const std::function<int()>& run);

}  // namespace pleat::cli
