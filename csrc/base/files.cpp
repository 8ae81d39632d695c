#include "base/files.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "base/disk_error.h"
#include "base/limits.h"
#include "base/text.h"

namespace pleat {
namespace {

namespace fs = std::filesystem;

Path without_gz(const Path& path) {
  return lower_case(path.extension().string()) == ".gz" ? path.stem() : path.filename();
}

void flush_to_disk(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  close(descriptor);
  if (error != 0) {
    throw DiskError(path, "write", error);
  }
}

void check_size(const Path& path, int64_t bytes) {
  if (bytes > limits::kFileBytes) {
    fail("{}: too large: the limit is {} GiB, on disk and once inflated", path,
         limits::kFileBytes >> 30);
  }
}

/// Stops a small file that inflates without end long before it fills the memory.
void check_inflation(const Path& path, int64_t inflated, int64_t consumed) {
  if (inflated > limits::kFreelyInflatedBytes && inflated > limits::kInflation * consumed) {
    fail(
        "{}: too large: the gzip stream inflates more than {}-fold, which is the limit beyond {} "
        "MiB",
        path, limits::kInflation, limits::kFreelyInflatedBytes >> 20);
  }
}

}  // namespace

void require_file(const Path& path) {
  std::error_code error;
  if (!fs::exists(path, error)) {
    fail("{}: {}", path, error ? error.message() : "no such file");
  }
  if (fs::is_directory(path)) {
    fail("{}: is a folder, not a file", path);
  }
  if (fs::is_regular_file(path) && fs::is_empty(path)) {
    fail("{}: the file is empty", path);
  }
}

void read_chunks(const Path& path, const std::function<void(std::string_view)>& take) {
  require_file(path);
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file && errno == EACCES) {
    fail("{}: cannot read: {}", path, std::strerror(errno));
  }
  if (!file) {
    throw DiskError(path, "read");
  }
  const auto stored = static_cast<int64_t>(fs::is_regular_file(path) ? fs::file_size(path) : 0);
  check_size(path, stored);
  constexpr unsigned kChunk = 1 << 17;
  gzbuffer(file.get(), kChunk);
  std::string chunk(kChunk, '\0');
  int64_t bytes = 0;
  int status = Z_OK;
  for (int count = 1; count > 0 && status == Z_OK;) {
    count = std::max(gzread(file.get(), chunk.data(), kChunk), 0);
    bytes += count;
    gzerror(file.get(), &status);
    check_size(path, bytes);
    if (stored > 0) {  // A pipe has no offset.
      check_inflation(path, bytes, gzoffset(file.get()));
    }
    take(std::string_view(chunk).substr(0, count));
  }
  if (status == Z_ERRNO) {
    throw DiskError(path, "read");
  }
  if (status != Z_OK) {
    fail("{}: the gzip stream is {}", path, status == Z_BUF_ERROR ? "truncated" : "corrupt");
  }
  if (bytes == 0) {
    fail("{}: the file is empty", path);
  }
}

std::string read_file(const Path& path) {
  std::string bytes;
  read_chunks(path, [&](std::string_view chunk) {
    if (bytes.empty() && fs::is_regular_file(path)) {
      bytes.reserve(fs::file_size(path));
    }
    bytes.append(chunk);
  });
  return bytes;
}

std::string read_text(const Path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = read_file(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("{}: the text is in UTF-16; save it as UTF-8", path);
  }
  if (text.starts_with(kByteOrderMark)) {
    text.erase(0, kByteOrderMark.size());
  }
  if (std::ssize(text) > limits::kLines &&
      std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')) > limits::kLines) {
    fail("{}: too large: the limit is {} lines", path, limits::kLines);
  }
  return text;
}

std::string format_extension(const Path& path) {
  return lower_case(without_gz(path).extension().string());
}

std::string format_stem(const Path& path) { return without_gz(path).stem().string(); }

void replace_file(const Path& path, const std::function<void(const Path&)>& write) {
  static std::atomic<int> counter = 0;
  const Path folder = fs::absolute(path).parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    fail("{}: cannot create the folder: {}", folder, error.message());
  }
  const Path temporary = folder / fmt::format(".pleat-{}-{}.partial", getpid(), counter++);
  try {
    write(temporary);
    flush_to_disk(temporary);
    fs::rename(temporary, path);
  } catch (...) {
    fs::remove(temporary, error);
    throw;
  }
}

void write_file(const Path& path, std::span<const std::string_view> parts) {
  replace_file(path, [&](const Path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    for (const std::string_view part : parts) {
      file << part;
    }
    file.close();
    if (!file) {
      throw DiskError(path, "write");
    }
  });
}

void write_file(const Path& path, std::string_view content) {
  write_file(path, std::span(&content, 1));
}

void require_unused(const Path& path) {
  if (fs::exists(path) && !(fs::is_directory(path) && fs::is_empty(path))) {
    fail("{}: already exists and would be overwritten; choose another --out", path);
  }
}

std::string safe_file_name(std::string_view name) {
  constexpr size_t kLongest = 100;
  std::string safe(name.substr(0, kLongest));
  const auto is_unsafe = [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '+' && c != '-' && c != '.';
  };
  std::ranges::replace_if(safe, is_unsafe, '_');
  return safe.empty() || safe[0] == '.' || safe[0] == '-' ? "_" + safe : safe;
}

Path cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return Path(value != nullptr ? value : "");
  };
  if (Path folder = variable("PLEAT_CACHE"); !folder.empty()) {
    return folder;
  }
  const Path user_cache = variable("XDG_CACHE_HOME");
  return (user_cache.empty() ? variable("HOME") / ".cache" : user_cache) / "pleat";
}

}  // namespace pleat
