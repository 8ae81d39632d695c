#pragma once

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/files.h"

namespace pleat {

/// A failure to read or write that is no fault of the file, and may be gone at the next try.
class DiskError : public InputError {
 public:
  /// `action` is "read" or "write".
  DiskError(const Path& path, std::string_view action, int error = errno)
      : InputError(fmt::format("{}: cannot {}: {}", path, action, std::strerror(error))) {}
};

/// The message of the InputError that `work` throws, if any. A disk's passing trouble must not
/// be remembered as a file's fault, so it is thrown on.
std::string fault_of(const auto& work) {
  try {
    work();
    return "";
  } catch (const DiskError&) {
    throw;
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace pleat
