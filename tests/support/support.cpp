#include "tests/support/support.h"

#include <cstdlib>

namespace pleat::testing {

Path source_file(const Path& relative) { return PLEAT_SOURCE_DIR / relative; }

Path shared_file(const Path& relative) {
  const char* folder = std::getenv("PLEAT_TEST_DATA");
  if (folder == nullptr) {
    fail("this test needs PLEAT_TEST_DATA");
  }
  return folder / relative;
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "pleat-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    fail("{}: cannot create the folder", name);
  }
  folder_ = std::filesystem::canonical(name);
  setenv("PLEAT_CACHE", (folder_ / "cache").c_str(), 1);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Path Scratch::write(const Path& relative, std::string_view content) const {
  write_file(folder_ / relative, content);
  return folder_ / relative;
}

}  // namespace pleat::testing
