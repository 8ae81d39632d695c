#include "data/index.h"

#include "base/checksum.h"
#include "base/disk_error.h"
#include "base/file_lock.h"
#include "base/log.h"
#include "data/cache.h"

namespace pleat {
namespace {

/// What comes before each record's bytes.
struct Header {
  uint64_t key;
  uint32_t size;
  uint32_t checksum;
};

uint32_t checksum_of(uint64_t key, std::string_view bytes) {
  return pleat::checksum_of(bytes, static_cast<uint32_t>(Seed::mix(key)));
}

void write_record(std::ostream& stream, uint64_t key, std::string_view bytes) {
  const Header header{key, static_cast<uint32_t>(bytes.size()), checksum_of(key, bytes)};
  stream << to_bytes(header) << bytes;
}

/// The key and bytes of the stream's next record, unless that is torn or damaged.
std::optional<std::pair<uint64_t, std::string>> read_record(std::istream& stream) {
  constexpr uint32_t kLargest = 1 << 26;  // Far more than an entry with the most chains needs.
  Header header{};
  if (!stream.read(reinterpret_cast<char*>(&header), sizeof header) || header.size > kLargest) {
    return std::nullopt;
  }
  std::string bytes(header.size, '\0');
  if (!stream.read(bytes.data(), header.size) ||
      header.checksum != checksum_of(header.key, bytes)) {
    return std::nullopt;
  }
  return std::pair(header.key, std::move(bytes));
}

std::optional<std::string> bytes_at(std::istream& stream, int64_t offset, uint64_t key) {
  stream.clear();
  auto record = read_record(stream.seekg(offset));
  return record && record->first == key ? std::optional(std::move(record->second)) : std::nullopt;
}

}  // namespace

Index::Index(const Path& root)
    : root_(root),
      file_(chain_cache() /
            fmt::format("index-{}-{:016x}", kCacheVersion, hash_of(root.native()))) {
  scan();
}

bool Index::scan() {
  reader_ = std::ifstream(file_, std::ios::binary);
  scanned_.clear();
  int64_t end = 0;
  while (const auto record = read_record(reader_)) {
    scanned_.emplace_back(record->first, end);
    end += static_cast<int64_t>(sizeof(Header) + record->second.size());
  }
  const size_t written = scanned_.size();
  std::ranges::sort(scanned_, std::greater());
  const auto replaced = std::ranges::unique(scanned_, {}, [](auto& at) { return at.first; });
  scanned_.erase(replaced.begin(), replaced.end());
  reader_.clear();
  return reader_.seekg(0, std::ios::end).tellg() == end && written <= 2 * scanned_.size();
}

void Index::become_writer() {
  std::filesystem::create_directories(chain_cache());
  const Path lock_file = file_.native() + ".lock";
  lock_.reset(std::fopen(lock_file.c_str(), "ae"));
  if (!lock_) {
    throw DiskError(lock_file, "write");
  }
  // On a file system with no locks, processes repeat each other's work, and checksums keep it safe.
  if (!try_lock(lock_.get())) {
    note("waiting for another process that is reading {}", root_);
    wait_for_lock(lock_.get());
  }
  if (!scan()) {
    replace_file(file_, [&](const Path& temporary) {
      std::ofstream tidy(temporary, std::ios::binary);
      for (const auto& [key, offset] : scanned_) {
        if (const std::optional<std::string> bytes = bytes_at(reader_, offset, key)) {
          write_record(tidy, key, *bytes);
        }
      }
    });
    scan();
  }
  writer_.open(file_, std::ios::binary | std::ios::app | std::ios::ate);
}

std::optional<std::string> Index::read(uint64_t key, bool as_writer) {
  const std::scoped_lock guard(mutex_);
  if (as_writer && !lock_) {
    become_writer();
  }
  if (const auto found = appended_.find(key); found != appended_.end()) {
    return bytes_at(reader_, found->second, key);
  }
  const auto found =
      std::ranges::lower_bound(scanned_, key, std::greater(), [](auto& at) { return at.first; });
  return found != scanned_.end() && found->first == key ? bytes_at(reader_, found->second, key)
                                                        : std::nullopt;
}

void Index::append(uint64_t key, std::string_view bytes) {
  const std::scoped_lock guard(mutex_);
  appended_[key] = writer_.tellp();
  write_record(writer_, key, bytes);
  if (!writer_.flush()) {
    throw DiskError(file_, "write");
  }
}

}  // namespace pleat
