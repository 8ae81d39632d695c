#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json_fwd.hpp>

namespace pleat::cli {

using DescribeFile = std::function<nlohmann::ordered_json(const std::filesystem::path&)>;

void add_train(CLI::App& app);
void add_prepare(CLI::App& app);
void add_eval(CLI::App& app);
void add_predict(CLI::App& app);
void add_score(CLI::App& app);
void add_relax(CLI::App& app);
void add_export(CLI::App& app);
void add_inspect(CLI::App& app, DescribeFile describe_weights);
void add_rna(CLI::App& app);
void add_bench(CLI::App& app);
void add_doctor(CLI::App& app);

/// A list of ids that the user typed: in the working folder if it is there, else in the data's.
inline std::filesystem::path typed_list(const std::filesystem::path& list) {
  return std::filesystem::exists(list) ? std::filesystem::absolute(list) : list;
}

/// A command is a struct of its arguments, with declare(CLI::App&) and run().
template <typename Command>
void add_command(CLI::App& app, const char* name, const char* summary, const char* example,
                 Command initial = {}) {
  const auto command = std::make_shared<Command>(std::move(initial));
  CLI::App* parser = app.add_subcommand(name, summary);
  parser->footer(fmt::format("Example: {}", example));
  command->declare(*parser);
  parser->callback([command] { command->run(); });
}

}  // namespace pleat::cli
