#include "data/cache.h"

#include <cstring>

#include <sys/stat.h>
#include <zlib.h>

#include "base/error.h"
#include "base/random.h"

namespace pleat {
namespace {

/// Raise this when an Example's layout, or what a reader makes of a file, changes.
constexpr int kCacheVersion = 2;

/// The time of the last change of status is included because `cp -p` and `touch` cannot set it.
std::string stamp_of(const auto& files) {
  std::string stamp;
  for (const auto& file : files) {
    struct stat status{};
    stat(file.c_str(), &status);
    stamp += fmt::format("{} {} {}.{} {}.{}\n", file.c_str(), status.st_size, status.st_mtim.tv_sec,
                         status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return stamp;
}

struct Record {
  std::string stamp;
  std::vector<std::string> further_sources;
  std::string further_stamp;
  Example example;
};

/// Passes the bytes of `value` through `stream`, which either stores or fills them. So one walk
/// over the fields serves both writing and reading.
template <typename Value>
void transfer(Value& value, auto& stream) {
  const auto each = [&](auto&... fields) { (transfer(fields, stream), ...); };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    stream(&value, sizeof value);
  } else if constexpr (std::ranges::range<Value>) {
    size_t size = value.size();
    each(size);
    value.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      stream(value.data(), size * sizeof value[0]);
    } else {
      std::ranges::for_each(value, each);
    }
  } else if constexpr (std::is_same_v<Value, bio::Template>) {
    each(value.types, value.residues);
  } else {
    auto& [name, alignment, templates, structure, resolution, release_date] = value.example;
    auto& [query, tokens, deletions, insertions] = alignment;
    auto& [id, sequence, residues, components, numbers, index, b_factors, entity] =
        structure ? *structure : structure.emplace();
    each(value.stamp, value.further_sources, value.further_stamp, name, templates, resolution);
    each(query, tokens, deletions, insertions, id, sequence, residues, components, numbers, index);
    each(release_date, b_factors, entity);
  }
}

/// The first line of an entry, which vouches for the rest.
std::string header_of(std::string_view payload) {
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(payload.data()), payload.size());
  return fmt::format("pleat chain {} {:08x}\n", kCacheVersion, checksum);
}

}  // namespace

CacheEntry::CacheEntry(std::string_view id, const std::vector<Path>& sources)
    : file_(cache_folder() / "chains" /
            fmt::format("{:016x}", Seed().at(sources.front().string()).at(id).value())),
      stamp_(stamp_of(sources)) {}

std::optional<Example> CacheEntry::read() const {
  std::string bytes;
  try {
    bytes = read_file(file_);
  } catch (const InputError&) {
    return std::nullopt;
  }
  std::string_view payload = std::string_view(bytes).substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(header_of(payload))) {
    return std::nullopt;
  }
  const auto fill = [&](void* data, size_t size) {
    payload.remove_prefix(payload.copy(static_cast<char*>(data), size));
  };
  Record record;
  transfer(record, fill);
  if (record.stamp != stamp_ || record.further_stamp != stamp_of(record.further_sources)) {
    return std::nullopt;
  }
  return std::move(record.example);
}

void CacheEntry::write(const Example& example, const std::vector<Path>& further_sources) const {
  Record record{
      stamp_, {further_sources.begin(), further_sources.end()}, stamp_of(further_sources), example};
  std::string payload;
  const auto store = [&](const void* data, size_t size) {
    payload.append(static_cast<const char*>(data), size);
  };
  transfer(record, store);
  write_file(file_, header_of(payload) + payload);
}

}  // namespace pleat
