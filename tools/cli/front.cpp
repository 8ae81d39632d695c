// bin/pleat. Loading LibTorch takes fifty times as long as scoring a structure, so the commands
// that need no tensors run here, and for the others this process becomes libexec/pleat-torch.

#include <set>
#include <system_error>

#include <fmt/std.h>
#include <unistd.h>

#include "tools/cli/output.h"
#include "tools/cli/program.h"

namespace pleat::cli {
namespace {

[[noreturn]] void become_whole_program(std::span<char*> arguments) {
  const auto prefix = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  const auto program = prefix / "libexec/pleat-torch";
  execv(program.c_str(), arguments.data());
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot run {}", program));
}

int run(std::span<char*> arguments) {
  const std::set<std::string_view> own{"score", "relax", "inspect", "rna", "--version"};
  if (arguments.size() < 2 || !own.contains(arguments[1])) {
    become_whole_program(arguments);
  }
  const auto hand_over = [=](const auto&) -> Json { become_whole_program(arguments); };
  return run_command(arguments, {add_score, add_relax, add_rna,
                                 [&](CLI::App& app) { add_inspect(app, hand_over); }});
}

}  // namespace
}  // namespace pleat::cli

int main(int argc, char** argv) {
  using namespace pleat::cli;
  return reporting_errors([&] { return run({argv, static_cast<size_t>(argc)}); });
}
