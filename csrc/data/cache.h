#pragma once

#include "data/example.h"

namespace pleat {

/// Raise this when a record's layout, or what a reader makes of a file, changes.
inline constexpr int kCacheVersion = 8;

/// Where parsed chains and the indexes of data folders are kept.
inline Path chain_cache() { return cache_folder() / "chains"; }

/// A number that changes whenever one of the files does, or appears or vanishes.
uint64_t stamp_of(std::span<const Path> files);

/// A file in the cache with a parsed chain, or a part of one. It is valid while none of the files
/// that it was read from changes.
class CacheEntry {
 public:
  /// Notes the state of `sources` now, so that a change during parsing is noticed later.
  CacheEntry(std::string_view id, const std::vector<Path>& sources);
  /// The entry for another id, from the same sources in the same state.
  CacheEntry sibling(std::string_view id) const;

  /// Nothing if the entry is missing, stale or damaged.
  std::optional<Example> read() const;
  void write(const Example& example) const;
  /// The same for any record. `further_sources` are files that only parsing revealed.
  std::optional<std::string> read_bytes(std::vector<Path>* further_sources = nullptr) const;
  void write_bytes(std::string content, const std::vector<Path>& further_sources = {}) const;
  void remove() const { std::filesystem::remove(file()); }

 private:
  Path file() const;

  std::string id_;
  Path first_source_;
  uint64_t stamp_;
};

}  // namespace pleat
