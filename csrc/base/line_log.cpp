#include "base/line_log.h"

#include <unistd.h>

#include "base/disk_error.h"
#include "base/file_lock.h"

namespace pleat {

LineLog::LineLog(Path path, std::string_view job)
    : path_(std::move(path)), file_(nullptr, std::fclose) {
  std::filesystem::create_directories(path_.parent_path());
  file_.reset(std::fopen(path_.c_str(), "a"));
  if (!file_) {
    throw DiskError(path_, "write");
  }
  if (!try_lock(file_.get())) {
    fail("{}: another {} is using this folder", path_.parent_path(), job);
  }
}

void LineLog::append(std::string_view line) {
  const std::string whole = fmt::format("{}\n", line);  // A FILE is locked for each call.
  if (std::fputs(whole.c_str(), file_.get()) == EOF || std::fflush(file_.get()) != 0) {
    throw DiskError(path_, "write");
  }
}

void LineLog::truncate(size_t bytes) { std::filesystem::resize_file(path_, bytes); }

void LineLog::flush_to_disk() {
  if (fsync(fileno(file_.get())) != 0) {
    throw DiskError(path_, "write");
  }
}

}  // namespace pleat
