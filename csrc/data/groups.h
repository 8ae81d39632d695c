#pragma once

#include <optional>

#include "base/files.h"
#include "data/names.h"

namespace pleat {

/// A file in which each line puts its ids in the group of the first, the leader. That reads both a
/// group to a line (RCSB, OpenFold) and a leader and one member to a line (MMseqs2).
class Groups {
 public:
  Groups() = default;
  explicit Groups(const Path& file);

  /// The ids in the order of the file.
  const NameIndex& ids() const { return ids_; }
  /// The place in ids() of the first id on the same line.
  size_t leader_at(size_t place) const { return leaders_[place]; }
  std::optional<size_t> leader_of(std::string_view id) const;

 private:
  NameIndex ids_;
  std::vector<uint32_t> leaders_;
};

}  // namespace pleat
