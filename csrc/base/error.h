#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <fmt/std.h>

namespace pleat {

/// A fault in what the user supplied. Its message is one line that names the file, the place and
/// the cause; the command line prints it and exits with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws an InputError.
template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace pleat
