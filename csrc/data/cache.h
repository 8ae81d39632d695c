#pragma once

#include "data/example.h"

namespace pleat {

/// A parsed chain's file in the cache folder. It is valid while none of the files that the chain
/// was read from changes.
class CacheEntry {
 public:
  /// Notes the state of `sources` now, so that a change during parsing is noticed later.
  CacheEntry(std::string_view id, const std::vector<Path>& sources);

  /// Nothing if the entry is missing, stale or damaged.
  std::optional<Example> read() const;
  /// `further_sources` are files that only parsing revealed.
  void write(const Example& example, const std::vector<Path>& further_sources) const;
  void remove() const { std::filesystem::remove(file_); }

 private:
  Path file_;
  std::string stamp_;
};

}  // namespace pleat
