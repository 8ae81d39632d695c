#include "data/cache.h"

#include <cerrno>
#include <fstream>

#include <sys/stat.h>

#include "base/checksum.h"
#include "base/disk_error.h"
#include "base/random.h"
#include "data/record.h"

namespace pleat {

// Structured bindings stop compiling when a struct gains a member that is not cached.
namespace bio {

static auto fields(Alignment& alignment) {
  auto& [query, tokens, deletions, insertions, species] = alignment;
  return std::tie(query, tokens, deletions, insertions, species);
}

static auto fields(Chain& chain) {
  auto& [id, sequence, residues, components, numbers, index, b_factors, entity] = chain;
  return std::tie(id, sequence, residues, components, numbers, index, b_factors, entity);
}

}  // namespace bio

/// Chains are cached one by one, and whoever asks for one knows its file. Their templates are
/// laid anew from other cached chains.
static auto fields(Example& example) {
  auto& [name, alignment, templates, structure, resolution, release_date, chains, row_entities,
         structure_file, assembly] = example;
  return std::tie(name, alignment, structure, resolution, release_date);
}

namespace {

struct Record {
  uint64_t stamp = 0;
  std::vector<std::string> further_sources;
  uint64_t further_stamp = 0;
  std::string content;
};

auto fields(Record& record) {
  return std::tie(record.stamp, record.further_sources, record.further_stamp, record.content);
}

/// The first line of an entry, which vouches for the rest.
std::string header_of(std::string_view payload) {
  return fmt::format("pleat chain {} {:08x}\n", kCacheVersion, checksum_of(payload));
}

}  // namespace

/// The time of the last change of status is included because `cp -p` and `touch` cannot set it.
uint64_t stamp_of(std::span<const Path> files) {
  Seed stamp;
  for (const Path& file : files) {
    struct stat status{};
    stat(file.c_str(), &status);
    stamp = stamp.at(file.native()).at(status.st_size);
    for (const timespec& time : {status.st_mtim, status.st_ctim}) {
      stamp = stamp.at(time.tv_sec).at(time.tv_nsec);
    }
  }
  return stamp.value();
}

CacheEntry::CacheEntry(std::string_view id, const std::vector<Path>& sources)
    : id_(id), first_source_(sources.front()), stamp_(stamp_of(sources)) {}

CacheEntry CacheEntry::sibling(std::string_view id) const {
  CacheEntry entry = *this;
  entry.id_ = id;
  return entry;
}

Path CacheEntry::file() const {
  return chain_cache() / fmt::format("{:016x}", Seed().at(first_source_.native()).at(id_).value());
}

std::optional<Example> CacheEntry::read() const {
  const std::optional<std::string> content = read_bytes();
  return content ? std::optional(from_bytes<Example>(*content)) : std::nullopt;
}

void CacheEntry::write(const Example& example) const { write_bytes(to_bytes(example)); }

std::optional<std::string> CacheEntry::read_bytes(std::vector<Path>* further_sources) const {
  std::string bytes;
  try {
    bytes = read_file(file());
  } catch (const InputError&) {
    return std::nullopt;
  }
  const std::string_view payload = std::string_view(bytes).substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(header_of(payload))) {
    return std::nullopt;
  }
  auto record = from_bytes<Record>(payload);
  const std::vector<Path> further(record.further_sources.begin(), record.further_sources.end());
  if (record.stamp != stamp_ || record.further_stamp != stamp_of(further)) {
    return std::nullopt;
  }
  if (further_sources != nullptr) {
    *further_sources = further;
  }
  return std::move(record.content);
}

void CacheEntry::write_bytes(std::string content, const std::vector<Path>& further_sources) const {
  const std::string payload = to_bytes(Record{stamp_,
                                              {further_sources.begin(), further_sources.end()},
                                              stamp_of(further_sources),
                                              std::move(content)});
  // In place and with no wait for the disk: the checksum shows a reader any entry that is torn.
  std::filesystem::create_directories(chain_cache());
  std::ofstream stream(file(), std::ios::binary);
  stream << header_of(payload) << payload;
  stream.close();
  if (!stream) {
    throw DiskError(file(), "write");
  }
}

}  // namespace pleat
