// libexec/pleat-torch: the whole program, with LibTorch. Users reach it through front.cpp.

#include <c10/util/Exception.h>

#include "base/text.h"
#include "tools/cli/inspect_weights.h"
#include "tools/cli/program.h"

namespace pleat::cli {
namespace {

constexpr const char* kOutOfMemory =
    "out of memory; to train, lower train.activation_gib (0 recomputes every block) or "
    "data.crop_size; to predict, lower predict.extra_rows or, on a GPU, use precision=bfloat16";

int run(std::span<char*> arguments) {
  try {
    return run_command(
        arguments, {add_train, add_prepare, add_eval, add_predict, add_score, add_relax, add_export,
                    [](CLI::App& app) { add_inspect(app, describe_weights); }, add_rna, add_bench,
                    add_doctor});
  } catch (const c10::OutOfMemoryError&) {
    throw std::runtime_error(kOutOfMemory);
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(kOutOfMemory);
  } catch (const c10::Error& error) {
    throw std::runtime_error(std::string(lines(error.what_without_backtrace()).front()));
  }
}

}  // namespace
}  // namespace pleat::cli

int main(int argc, char** argv) {
  using namespace pleat::cli;
  return reporting_errors([&] { return run({argv, static_cast<size_t>(argc)}); });
}
