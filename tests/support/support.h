#pragma once

#include <string>
#include <string_view>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "base/files.h"

namespace pleat::testing {

/// A file of the checkout.
Path source_file(const Path& relative);

/// A file under $PLEAT_TEST_DATA, for suites whose names start with "Shared".
Path shared_file(const Path& relative);

/// A folder that lasts as long as this object. It also holds Pleat's cache meanwhile.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  Path operator/(const Path& relative) const { return folder_ / relative; }
  Path write(const Path& relative, std::string_view content) const;

 private:
  Path folder_;
};

/// Matches a callable that throws an InputError whose message holds all of `parts`.
template <typename... Parts>
auto FailsWith(const Parts&... parts) {
  return ::testing::ThrowsMessage<InputError>(
      ::testing::AllOf(::testing::HasSubstr(parts)..., ::testing::Not(::testing::HasSubstr("\n"))));
}

}  // namespace pleat::testing
