#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pleat {

/// The processes that `mpirun` or `srun` started for one job, or else this process alone. Make one
/// in a process. Every rank must make the same calls in the same order.
///
/// Only the leader logs. If an exception leaves this object's scope, the process takes all the
/// others with it when it exits.
class Ranks {
 public:
  Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  int index() const { return index_; }
  int count() const { return count_; }
  bool leads() const { return index_ == 0; }
  /// Among the ranks on this machine.
  int local_index() const { return local_index_; }
  int local_count() const { return local_count_; }
  /// The threads that this rank can use without crowding the others; 0 if it is alone.
  int fair_threads() const;

  // Each of these gives all ranks the same result.
  void sum(std::span<float> values) const;
  void sum(std::span<double> values) const;
  /// In the order of the ranks.
  std::string concatenate(std::string_view text) const;
  /// It is an InputError, which names `what`, unless all ranks have the same line of text.
  void require_same(std::string_view what, std::string_view line) const;

 private:
  int index_ = 0;
  int count_ = 1;
  int local_index_ = 0;
  int local_count_ = 1;
};

}  // namespace pleat
