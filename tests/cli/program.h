#pragma once

#include <nlohmann/json.hpp>

#include "tests/torch_support/tensors.h"

namespace pleat::testing {

using Arguments = std::vector<std::string>;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

/// Runs the `pleat` program in a scratch folder.
class Program : public ::testing::Test {
 protected:
  /// Starts it, for finish() to wait for.
  int start(const Arguments& arguments) const;
  Outcome finish(int process) const;

  Outcome pleat(const Arguments& arguments) const { return finish(start(arguments)); }
  /// Expects exit status 0, and returns standard output.
  std::string succeed(const Arguments& arguments) const;
  /// Expects exit status 2, and one line that holds all of `parts`.
  void expect_refusal(const Arguments& arguments, const std::vector<std::string>& parts) const;

  /// A few steps of the demo's model on its data, with `overrides`.
  static Arguments train(const std::string& run, const Arguments& overrides = {});

  nlohmann::json json(const Path& file) const {
    return nlohmann::json::parse(read_file(scratch / file));
  }
  std::vector<nlohmann::json> metrics(const Path& run) const;
  NamedTensors checkpoint(const Path& run, int64_t step) const;
  void wait_for_checkpoint(const Path& run) const;

  Arguments launcher;  ///< The words before the program's name
  Path program = PLEAT_PROGRAM;
  Scratch scratch;
  const std::string demo_data = source_file("examples/demo/data");
};

}  // namespace pleat::testing
