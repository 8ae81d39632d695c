#include "tools/cli/output.h"

#include <fmt/format.h>

namespace pleat::cli {
namespace {

/// Names from users' files need not be valid UTF-8.
std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

void print_lines(const Json& object, int indent) {
  for (const auto& item : object.items()) {
    const Json& value = item.value();
    fmt::print("{:{}}{}:", "", indent, item.key());
    if (value.is_object() || (value.is_array() && !value.empty() && value[0].is_object())) {
      fmt::print("\n");
      print_lines(value, indent + 2);
    } else {
      fmt::print(" {}\n", dump(value));
    }
  }
}

}  // namespace

void print_result(const Json& result, bool as_json) {
  if (as_json) {
    fmt::print("{}\n", dump(result, 2));
  } else {
    print_lines(result, 0);
  }
}

}  // namespace pleat::cli
