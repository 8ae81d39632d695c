#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>

#include "runtime/execution.h"

namespace pleat {

/// Makes the items numbered from `first` up to `end` in the background and hands them over in
/// order. An error in making an item is thrown when its turn comes.
template <typename Item>
class Prefetcher {
 public:
  /// The workers run `ahead` items ahead of the caller, and at least one each.
  Prefetcher(std::function<Item(int64_t)> make, int64_t first, int64_t end, int64_t workers,
             int64_t ahead = 0)
      : make_(std::move(make)), next_(first), end_(end), ahead_(std::max(workers, ahead)) {
    for (int64_t started = 0; started < std::min(workers, end - first); ++started) {
      workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
  }
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  /// Waits only for the items that are being made.
  ~Prefetcher() { std::ranges::for_each(workers_, &std::jthread::request_stop); }

  Item next() {
    std::unique_lock lock(mutex_);
    started_.wait(lock, [&] { return !pending_.empty() || next_ >= end_; });
    TORCH_CHECK(!pending_.empty(), "asked for an item beyond the last");
    std::future<Item> item = std::move(pending_.front());
    pending_.pop_front();
    lock.unlock();
    taken_.notify_one();
    return item.get();
  }

 private:
  void work(const std::stop_token& stop) {
    work_alone();
    while (true) {
      std::unique_lock lock(mutex_);
      taken_.wait(lock, stop, [&] { return std::ssize(pending_) < ahead_; });
      if (stop.stop_requested() || next_ >= end_) {
        return;
      }
      std::packaged_task<Item()> task([this, index = next_++] { return make_(index); });
      pending_.push_back(task.get_future());
      lock.unlock();
      started_.notify_one();
      task();
    }
  }

  std::function<Item(int64_t)> make_;
  int64_t next_;
  int64_t end_;
  int64_t ahead_;
  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable_any taken_;
  std::deque<std::future<Item>> pending_;
  std::vector<std::jthread> workers_;  ///< Last, so that they are joined first
};

}  // namespace pleat
