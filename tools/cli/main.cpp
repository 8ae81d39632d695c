#include <span>

#include <c10/util/Exception.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "tools/cli/commands.h"

namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

int report(int status, std::string_view message) {
  pleat::note("pleat: {}", message);
  return status;
}

int report_out_of_memory() {
  return report(
      kFailure,
      "out of memory; to train, lower train.activation_gib (0 recomputes every block) or "
      "data.crop_size; to predict, lower predict.extra_rows or, on a GPU, use precision=bfloat16");
}

int run(std::span<char*> arguments) {
  using namespace pleat::cli;
  CLI::App app("Trains, evaluates, runs and exports AlphaFold-class models.", "pleat");
  app.set_version_flag("--version", "pleat " PLEAT_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->enable_footer_formatting(false);
  for (const auto add : {add_train, add_prepare, add_eval, add_predict, add_score, add_relax,
                         add_export, add_inspect, add_rna, add_bench, add_doctor}) {
    add(app);
  }
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& help) {
    return app.exit(help);
  }
  return app.get_subcommands().empty() ? report(kBadInput, "name a command; see pleat --help") : 0;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails.
  try {
    return run({argv, static_cast<size_t>(argc)});
  } catch (const CLI::ParseError& error) {
    return report(kBadInput, fmt::format("{}; see --help", error.what()));
  } catch (const pleat::InputError& error) {
    return report(kBadInput, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return report(kBadInput, fmt::format("{}: {}", error.path1(), error.code().message()));
  } catch (const c10::OutOfMemoryError&) {
    return report_out_of_memory();
  } catch (const std::bad_alloc&) {
    return report_out_of_memory();
  } catch (const c10::Error& error) {
    return report(kFailure, pleat::lines(error.what_without_backtrace()).front());
  } catch (const std::exception& error) {
    return report(kFailure, error.what());
  }
}
