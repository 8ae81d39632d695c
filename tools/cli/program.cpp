#include "tools/cli/program.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/log.h"

namespace pleat::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

int report(int status, std::string_view message) {
  note("pleat: {}", message);
  return status;
}

/// All that may follow a command: its own commands, or else its options.
std::string choices_of(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::App* each : command.get_subcommands({})) {
    names.push_back(each->get_name());
  }
  if (names.empty()) {
    for (const CLI::Option* option : command.get_options()) {
      if (option->get_description().contains("key=value")) {
        names.insert(names.begin(), "key=value settings");
      } else if (option->nonpositional() && option != command.get_help_ptr()) {
        names.push_back(option->get_name());
      }
    }
  }
  return fmt::to_string(fmt::join(names, ", "));
}

/// A word that fits nowhere is named first, as it is the likely cause of whatever else is missing.
[[noreturn]] void refuse(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* command = &app;
  std::string name = app.get_name();
  while (command->remaining_size() == 0 && !command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    name += " " + command->get_name();
  }
  std::string cause = error.what();
  std::vector<std::string> stray = command->remaining();
  std::erase(stray, "--");
  if (!stray.empty()) {
    cause = fmt::format("'{}' is not expected here; the choices are {}", stray.front(),
                        choices_of(*command));
  } else if (command->get_require_subcommand_min() > 0) {
    cause = "name a command: " + choices_of(*command);
  }
  fail("{}; see {} --help", cause, name);
}

}  // namespace

int run_command(std::span<char*> arguments, std::initializer_list<AddCommand> commands) {
  CLI::App app("Trains, evaluates, runs and exports AlphaFold-class models.", "pleat");
  app.set_version_flag("--version", "pleat " PLEAT_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->enable_footer_formatting(false);
  for (const AddCommand& add : commands) {
    add(app);
  }
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    refuse(app, error);
  }
  return 0;
}

int reporting_errors(const std::function<int()>& run) {
  try {
    return run();
  } catch (const InputError& error) {
    return report(kBadInput, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return report(kBadInput, fmt::format("{}: {}", error.path1(), error.code().message()));
  } catch (const std::bad_alloc&) {
    return report(kFailure, "out of memory");
  } catch (const std::exception& error) {
    return report(kFailure, error.what());
  }
}

}  // namespace pleat::cli
