#pragma once

#include <nlohmann/json.hpp>

namespace pleat::cli {

using Json = nlohmann::ordered_json;

/// Prints a result on standard output, as JSON or as indented `key: value` lines.
void print_result(const Json& result, bool as_json);

}  // namespace pleat::cli
