#pragma once

#include <fstream>
#include <memory>
#include <mutex>

#include "base/files.h"
#include "data/names.h"
#include "data/record.h"

namespace pleat {

/// What is known of a data folder's files, as named records in one file of the cache. A record is
/// appended as soon as it is made, so a killed process loses only those that it was making.
///
/// Threads and processes may share an index. Reading takes no lock. The first process that lacks a
/// record is the only writer until it closes the index; any other that lacks one waits, and then
/// finds that work done.
class Index {
 public:
  explicit Index(const Path& root);

  /// The record of that name if it `is_current`, or else the one that `make` returns, now stored.
  template <typename Make, typename Record = std::invoke_result_t<Make>>
  Record get(std::string_view name, const auto& is_current, const Make& make) {
    const uint64_t key = hash_of(name);
    for (const bool as_writer : {false, true}) {
      if (const std::optional<std::string> bytes = read(key, as_writer)) {
        if (auto record = from_bytes<Record>(*bytes); is_current(record)) {
          return record;
        }
      }
    }
    Record record = make();
    append(key, to_bytes(record));
    return record;
  }

 private:
  std::optional<std::string> read(uint64_t key, bool as_writer);
  void append(uint64_t key, std::string_view bytes);
  /// Finds the records. Returns whether the file is tidy: whole, and mostly in use.
  bool scan();
  void become_writer();

  Path root_;
  Path file_;
  std::mutex mutex_;
  std::unique_ptr<FILE, int (*)(FILE*)> lock_{nullptr, std::fclose};
  std::ifstream reader_;
  std::ofstream writer_;
  /// Keys, in falling order, and the offset of the last record of each.
  std::vector<std::pair<uint64_t, int64_t>> scanned_;
  std::map<uint64_t, int64_t> appended_;
};

}  // namespace pleat
